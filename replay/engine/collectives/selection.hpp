#pragma once

#include "replay/engine/collectives/schedule.hpp"
#include "replay/engine/plan.hpp"

namespace tracewind::replay {

// Without a choice, by the algorithm that MPICH picks, at its default thresholds, for this size and rank
// count.
void write_schedule(Schedule& schedule, CollectiveOp op, const Choice* choice, const Sizes& sizes);

}  // namespace tracewind::replay
