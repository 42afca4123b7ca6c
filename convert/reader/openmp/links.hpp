// Turns the steps of a rank's tasks into syncs, edges and the locks of mutexinoutset.
#pragma once

#include <cstdint>
#include <vector>

#include "convert/reader/openmp/syncs.hpp"

namespace tracewind::convert {

struct Barrier {
  SyncId sync;
  Point last_arrival{};
};

using Barriers = std::vector<std::vector<Barrier>>;  // of each team

// `numbers` holds each task's number in the run, or kNone if it never began.
Barriers link_tasks(const RankTasks& rank, const std::vector<int64_t>& numbers, Syncs& syncs,
                    Conversion& conversion);

}  // namespace tracewind::convert
