// How many bytes the parts of the plan's collectives have, and have for one another, and what each
// therefore sends.
#pragma once

#include <cstdint>
#include <vector>

#include "replay/engine/collectives/schedule.hpp"
#include "replay/engine/plan.hpp"

namespace tracewind::replay {

class PartSizes {
 public:
  explicit PartSizes(const Plan& plan);

  // `origin` is the rank in the communicator that counts as 0.
  Sizes counted_from(const Collective& collective, int32_t origin) const;
  int64_t total_bytes(const Collective& collective) const {
    return bytes_before_part_[collective.first_part + collective.size] -
           bytes_before_part_[collective.first_part];
  }
  // Whether it has no reason to send anything.
  bool is_empty(const Collective& collective) const {
    return collective.op != CollectiveOp::kBarrier && total_bytes(collective) == 0;
  }
  // One step of the algorithm that its collective has. Returns how many steps there are.
  int64_t write_step(int64_t part, int64_t step, std::vector<Exchange>& exchanges) const;

 private:
  void write_listed(int64_t part, Schedule& schedule) const;
  int64_t pair_bytes(const Collective& collective, int64_t from_part, int64_t to_part) const;

  const Plan& plan_;
  std::vector<int64_t> bytes_before_part_;
  std::vector<PairSize> pairs_by_receiver_;
};

}  // namespace tracewind::replay
