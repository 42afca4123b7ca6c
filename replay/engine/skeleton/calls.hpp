// Runs a skeleton's collectives. Only the instances and parts that are under way exist.
#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "replay/engine/collectives/part_run.hpp"
#include "replay/engine/skeleton/instance.hpp"
#include "replay/engine/skeleton/partners.hpp"
#include "replay/engine/stock.hpp"

namespace tracewind::replay {

class Calls {
 public:
  class alignas(kCacheLineBytes) Part final : public PartRun {
   public:
    Part* earlier = nullptr;  // for its rank's list of those that it has started

   private:
    friend class Calls;

    Exchanger& exchanger() const override { return *exchanger_; }
    int32_t rank() const override { return rank_; }
    int64_t write_step(int64_t step, std::vector<Exchange>& exchanges) const override {
      return instance_->write_step(comm_rank_, step, exchanges);
    }
    Side open(const Exchange& exchange) const override;

    Exchanger* exchanger_ = nullptr;
    Instance* instance_ = nullptr;
    int32_t rank_ = 0;
    int32_t comm_rank_ = 0;
  };

  Calls(const Program& program, Partners& partners, Exchanger& exchanger)
      : program_(program), partners_(partners), exchanger_(exchanger) {}

  // Null, if the rank takes no part. The visit is the arrival's `op`.
  Part* start(const Statement& collective, int32_t rank, const Arrival& arrival);
  // Once its request is complete.
  void finish(Part& part);

 private:
  const Program& program_;
  Partners& partners_;
  Exchanger& exchanger_;
  std::map<std::pair<int64_t, int32_t>, Instance> instances_;  // by visit and first member
  Stock<Part> parts_;
};

}  // namespace tracewind::replay
