#include "replay/engine/collectives/selection.hpp"

#include "replay/engine/collectives/algorithms.hpp"
#include "replay/engine/collectives/menu.hpp"

namespace tracewind::replay {
namespace {

constexpr int64_t kShortBcastBytes = 12'288;
constexpr int64_t kShortReductionBytes = 2'048;
constexpr int64_t kShortAllgatherBytes = 81'920;
constexpr int64_t kShortAlltoallBytes = 256;
constexpr int64_t kMediumAlltoallBytes = 32'768;
constexpr int64_t kLongBytes = 524'288;
constexpr int64_t kFewRanks = 8;
constexpr int64_t kAlltoallPeersPerStep = 32;
constexpr int64_t kElementBytes = 8;  // traces do not say; a reduction splits only into whole elements

bool is_worth_splitting(const Schedule& schedule, int64_t bytes) {
  return bytes > kShortReductionBytes && bytes / kElementBytes >= floor_power_of_two(schedule.size);
}

void bcast(Schedule& schedule, int64_t bytes) {
  if (bytes < kShortBcastBytes || schedule.size < kFewRanks) {
    binomial_bcast(schedule, bytes);
  } else if (bytes < kLongBytes && is_power_of_two(schedule.size)) {
    scatter_doubling_bcast(schedule, bytes);
  } else {
    scatter_ring_bcast(schedule, bytes);
  }
}

void allgather(Schedule& schedule, const Blocks& blocks) {
  if (blocks.total_bytes() < kLongBytes && is_power_of_two(schedule.size)) {
    recursive_doubling_allgather(schedule, blocks);
  } else if (blocks.total_bytes() < kShortAllgatherBytes) {
    bruck_allgather(schedule, blocks);
  } else {
    ring_allgather(schedule, blocks);
  }
}

void alltoall(Schedule& schedule, const Sizes& sizes) {
  if (sizes.bytes() <= kShortAlltoallBytes && schedule.size >= kFewRanks) {
    bruck_alltoall(schedule, sizes);
  } else if (sizes.bytes() <= kMediumAlltoallBytes) {
    ring_alltoall(schedule, sizes.between, kAlltoallPeersPerStep);
  } else {
    pairwise_alltoall(schedule, sizes.between);
  }
}

void allreduce(Schedule& schedule, int64_t bytes) {
  if (is_worth_splitting(schedule, bytes)) {
    rabenseifner_allreduce(schedule, bytes);
  } else {
    recursive_doubling_allreduce(schedule, bytes);
  }
}

void reduce(Schedule& schedule, int64_t bytes) {
  if (is_worth_splitting(schedule, bytes)) {
    rabenseifner_reduce(schedule, bytes);
  } else {
    binomial_reduce(schedule, bytes);
  }
}

void reduce_scatter(Schedule& schedule, const Blocks& blocks) {
  if (blocks.total_bytes() < kLongBytes) {
    recursive_halving_reduce_scatter(schedule, blocks);
  } else {
    pairwise_reduce_scatter(schedule, blocks);
  }
}

void schedule_by_size(Schedule& schedule, CollectiveOp op, const Sizes& sizes) {
  const Blocks& blocks = sizes.blocks;
  const int64_t bytes = sizes.bytes();
  // NOLINTBEGIN(readability-avoid-return-with-void-value): one line for each case reads as a table
  switch (op) {
    case CollectiveOp::kBarrier:
      return dissemination_barrier(schedule);
    case CollectiveOp::kBcast:
      return bcast(schedule, bytes);
    case CollectiveOp::kGather:
      return binomial_gather(schedule, blocks);
    case CollectiveOp::kGatherv:
      return linear_gather(schedule, blocks);
    case CollectiveOp::kScatter:
      return binomial_scatter(schedule, blocks);
    case CollectiveOp::kScatterv:
      return linear_scatter(schedule, blocks);
    case CollectiveOp::kAllgather:
    case CollectiveOp::kAllgatherv:
      return allgather(schedule, blocks);
    case CollectiveOp::kAlltoall:
      return alltoall(schedule, sizes);
    case CollectiveOp::kAlltoallv:
      return ring_alltoall(schedule, sizes.between, kAlltoallPeersPerStep);
    case CollectiveOp::kAllreduce:
      return allreduce(schedule, bytes);
    case CollectiveOp::kReduce:
      return reduce(schedule, bytes);
    case CollectiveOp::kReduceScatter:
      return reduce_scatter(schedule, blocks);
    case CollectiveOp::kScan:
      return recursive_doubling_scan(schedule, bytes);
    case CollectiveOp::kSetup:
    case CollectiveOp::kListed:
      return;
  }
  // NOLINTEND(readability-avoid-return-with-void-value)
}

}  // namespace

// SMPI runs its own algorithms. Where their transfers are only to be counted, ours stand in.
void write_schedule(Schedule& schedule, CollectiveOp op, const Choice* choice, const Sizes& sizes) {
  if (choice == nullptr || choice->is_smpi) {
    schedule_by_size(schedule, op, sizes);
  } else {
    algorithm_menu()[choice->algorithm].write(schedule, sizes, choice->radix);
  }
}

}  // namespace tracewind::replay
