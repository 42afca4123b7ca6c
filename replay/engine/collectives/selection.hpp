#pragma once

#include "replay/engine/collectives/schedule.hpp"
#include "replay/engine/plan.hpp"

namespace tracewind::replay {

// Fills the schedule by the algorithm that MPICH picks, at its default thresholds, for this size and rank
// count.
void schedule_by_size(Schedule& schedule, CollectiveOp op, const Sizes& sizes);

}  // namespace tracewind::replay
