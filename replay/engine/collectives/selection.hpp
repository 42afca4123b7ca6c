#pragma once

#include "replay/engine/collectives/schedule.hpp"
#include "replay/engine/plan.hpp"

namespace tracewind::replay {

// Fills the schedule by the algorithm that MPICH picks, at its default thresholds, for this size and rank
// count. `blocks` holds each rank's own size, and `pair_bytes` those of an Alltoallv; both count ranks from
// the root.
void schedule_collective(Schedule& schedule, CollectiveOp op, const Blocks& blocks,
                         const PairBytes& pair_bytes);

}  // namespace tracewind::replay
