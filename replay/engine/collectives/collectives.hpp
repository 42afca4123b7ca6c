// Runs the collectives that a plan lists.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "replay/engine/collectives/part_run.hpp"
#include "replay/engine/collectives/part_sizes.hpp"
#include "replay/engine/plan.hpp"

namespace tracewind::replay {

class Collectives {
 public:
  Collectives(const Plan& plan, Driver& driver, Library& library);

  void start(int64_t part, const Arrival& arrival) { parts_[part].start(arrival); }
  Request& request(int64_t part) { return parts_[part].request; }

 private:
  class ListedPart final : public PartRun {
   public:
    ListedPart(Collectives& collectives, int64_t index) : collectives_(collectives), index_(index) {}

    void start(const Arrival& arrival);

   private:
    Exchanger& exchanger() const override { return collectives_.exchanger_; }
    int32_t rank() const override { return part().rank; }
    int64_t write_step(int64_t step, std::vector<Exchange>& exchanges) const override {
      return collectives_.sizes_.write_step(index_, step, exchanges);
    }
    Side open(const Exchange& exchange) const override;

    void meet(const Arrival& arrival);
    const Part& part() const { return collectives_.plan_.parts[index_]; }
    const Collective& collective() const { return collectives_.plan_.collectives[part().collective]; }

    Collectives& collectives_;
    int64_t index_;
  };

  const Plan& plan_;
  Exchanger exchanger_;
  PartSizes sizes_;
  std::vector<ListedPart> parts_;
  std::unordered_map<int64_t, int32_t> arrivals_;  // at a set-up, by collective
};

}  // namespace tracewind::replay
