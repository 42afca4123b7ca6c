// A row here is all that a new algorithm needs: scenarios and their messages take the names from this table.
#include "replay/engine/collectives/menu.hpp"

#include "replay/engine/collectives/algorithms.hpp"

namespace tracewind::replay {
namespace {

constexpr bool kPowerOfTwo = true;

// These hand an algorithm the sizes that it takes.
template <void (*kWrite)(Schedule&, int64_t)>
void of_bytes(Schedule& schedule, const Sizes& sizes, int64_t) {
  kWrite(schedule, sizes.bytes());
}

template <void (*kWrite)(Schedule&, const Blocks&)>
void of_blocks(Schedule& schedule, const Sizes& sizes, int64_t) {
  kWrite(schedule, sizes.blocks);
}

}  // namespace

const std::vector<Algorithm>& algorithm_menu() {
  static const std::vector<Algorithm> menu = {
      {"barrier", "dissemination", [](auto& schedule, auto&, auto) { dissemination_barrier(schedule); }},
      {"bcast", "binomial", of_bytes<binomial_bcast>},
      {"bcast", "scatter_doubling", of_bytes<scatter_doubling_bcast>, 0, kPowerOfTwo},
      {"bcast", "scatter_ring", of_bytes<scatter_ring_bcast>},
      {"gather", "binomial", of_blocks<binomial_gather>},
      {"gather", "linear", of_blocks<linear_gather>},
      {"scatter", "binomial", of_blocks<binomial_scatter>},
      {"scatter", "linear", of_blocks<linear_scatter>},
      {"allgather", "bruck", of_blocks<bruck_allgather>},
      {"allgather", "doubling", of_blocks<recursive_doubling_allgather>, 0, kPowerOfTwo},
      {"allgather", "ring", of_blocks<ring_allgather>},
      {"alltoall", "bruck", [](auto& schedule, auto& sizes, auto) { bruck_alltoall(schedule, sizes); }},
      {"alltoall", "burst",
       [](auto& schedule, auto& sizes, auto) { ring_alltoall(schedule, sizes.between, schedule.size); }},
      {"alltoall", "pairwise",
       [](auto& schedule, auto& sizes, auto) { pairwise_alltoall(schedule, sizes.between); }},
      {"alltoall", "ring",
       [](auto& schedule, auto& sizes, auto k) { ring_alltoall(schedule, sizes.between, k); }, 1},
      {"allreduce", "doubling", of_bytes<recursive_doubling_allreduce>},
      {"allreduce", "rabenseifner", of_bytes<rabenseifner_allreduce>},
      {"allreduce", "recursive",
       [](auto& schedule, auto& sizes, auto k) { recursive_allreduce(schedule, sizes.bytes(), k); }, 2},
      {"allreduce", "ring", of_bytes<ring_allreduce>},
      {"reduce", "binomial", of_bytes<binomial_reduce>},
      {"reduce", "rabenseifner", of_bytes<rabenseifner_reduce>},
      {"reduce_scatter", "halving", of_blocks<recursive_halving_reduce_scatter>},
      {"reduce_scatter", "pairwise", of_blocks<pairwise_reduce_scatter>},
      {"scan", "doubling", of_bytes<recursive_doubling_scan>},
  };
  return menu;
}

}  // namespace tracewind::replay
