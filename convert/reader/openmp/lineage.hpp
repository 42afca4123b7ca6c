#pragma once

#include "convert/reader/openmp/rank_tasks.hpp"

namespace tracewind::convert {

// Links the turns of each task, gives each its parent and its origin, and fills `family_order`.
void trace_lineage(RankTasks& rank, CallPaths& paths);

}  // namespace tracewind::convert
