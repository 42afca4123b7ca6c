// Collective algorithms, as Thakur, Rabenseifner and Gropp describe them in "Optimization of Collective
// Communication Operations in MPICH" (2005). Each writes one rank's steps into a schedule.
#pragma once

#include <cstdint>
#include <functional>

#include "replay/engine/collectives/schedule.hpp"

namespace tracewind::replay {

// The bytes that pass to or from the subtree of `count` ranks from `first` on.
using SubtreeBytes = std::function<int64_t(int64_t first, int64_t count)>;

// rooted.cpp
void binomial_down(Schedule& schedule, const SubtreeBytes& bytes);
void binomial_up(Schedule& schedule, const SubtreeBytes& bytes);
void linear_scatter(Schedule& schedule, const Blocks& blocks);
void linear_gather(Schedule& schedule, const Blocks& blocks);

// all_to_all.cpp
void dissemination_barrier(Schedule& schedule);
void recursive_doubling_allgather(Schedule& schedule, const Blocks& blocks);  // for a power of two
void bruck_allgather(Schedule& schedule, const Blocks& blocks);
void ring_allgather(Schedule& schedule, const Blocks& blocks);
void bruck_alltoall(Schedule& schedule, int64_t block_bytes);
void scattered_alltoall(Schedule& schedule, const PairBytes& bytes, int64_t peers_per_step);
void pairwise_alltoall(Schedule& schedule, const PairBytes& bytes);

// reductions.cpp
void recursive_doubling_allreduce(Schedule& schedule, int64_t bytes);
void rabenseifner_allreduce(Schedule& schedule, int64_t bytes);
void rabenseifner_reduce(Schedule& schedule, int64_t bytes);
void recursive_halving_reduce_scatter(Schedule& schedule, const Blocks& blocks);
void recursive_doubling_scan(Schedule& schedule, int64_t bytes);

}  // namespace tracewind::replay
