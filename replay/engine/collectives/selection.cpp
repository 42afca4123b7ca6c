#include "replay/engine/collectives/selection.hpp"

#include "replay/engine/collectives/algorithms.hpp"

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

SubtreeBytes whole(int64_t bytes) {
  return [bytes](int64_t, int64_t) { return bytes; };
}

SubtreeBytes own_blocks(const Blocks& blocks) {
  return [&blocks](int64_t first, int64_t count) { return blocks.bytes(first, count); };
}

bool is_worth_splitting(const Schedule& schedule, int64_t bytes) {
  return bytes > kShortReductionBytes && bytes / kElementBytes >= floor_power_of_two(schedule.size);
}

void bcast(Schedule& schedule, int64_t bytes) {
  if (bytes < kShortBcastBytes || schedule.size < kFewRanks) {
    binomial_down(schedule, whole(bytes));
    return;
  }
  const Blocks pieces{schedule.size, [&](int64_t piece) { return bytes * piece / schedule.size; }};
  binomial_down(schedule, own_blocks(pieces));
  if (bytes < kLongBytes && is_power_of_two(schedule.size)) {
    recursive_doubling_allgather(schedule, pieces);
  } else {
    ring_allgather(schedule, pieces);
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

void alltoall(Schedule& schedule, int64_t block_bytes) {
  const auto even = [block_bytes](int64_t, int64_t) { return block_bytes; };
  if (block_bytes <= kShortAlltoallBytes && schedule.size >= kFewRanks) {
    bruck_alltoall(schedule, block_bytes);
  } else if (block_bytes <= kMediumAlltoallBytes) {
    scattered_alltoall(schedule, even, kAlltoallPeersPerStep);
  } else {
    pairwise_alltoall(schedule, even);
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
    binomial_up(schedule, whole(bytes));
  }
}

void reduce_scatter(Schedule& schedule, const Blocks& blocks) {
  if (blocks.total_bytes() < kLongBytes) {
    recursive_halving_reduce_scatter(schedule, blocks);
  } else {
    scattered_alltoall(schedule, [&](int64_t, int64_t to) { return blocks.bytes(to); }, 1);
  }
}

}  // namespace

void schedule_collective(Schedule& schedule, CollectiveOp op, const Blocks& blocks,
                         const PairBytes& pair_bytes) {
  if (op != CollectiveOp::kBarrier && blocks.total_bytes() == 0) return;
  // Where all ranks have the same size, the root's stands for it, so that they agree even if the trace does
  // not.
  const int64_t bytes = blocks.bytes(0);
  // NOLINTBEGIN(readability-avoid-return-with-void-value): one line for each case reads as a table
  switch (op) {
    case CollectiveOp::kBarrier:
      return dissemination_barrier(schedule);
    case CollectiveOp::kBcast:
      return bcast(schedule, bytes);
    case CollectiveOp::kGather:
      return binomial_up(schedule, own_blocks(blocks));
    case CollectiveOp::kGatherv:
      return linear_gather(schedule, blocks);
    case CollectiveOp::kScatter:
      return binomial_down(schedule, own_blocks(blocks));
    case CollectiveOp::kScatterv:
      return linear_scatter(schedule, blocks);
    case CollectiveOp::kAllgather:
      return allgather(schedule, blocks);
    case CollectiveOp::kAlltoall:
      return alltoall(schedule, bytes);
    case CollectiveOp::kAlltoallv:
      return scattered_alltoall(schedule, pair_bytes, kAlltoallPeersPerStep);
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

}  // namespace tracewind::replay
