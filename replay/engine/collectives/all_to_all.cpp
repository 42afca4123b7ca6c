#include <algorithm>

#include "replay/engine/collectives/algorithms.hpp"

namespace tracewind::replay {
namespace {

// Pairs that have nothing to exchange send nothing.
void exchange_if_any(Schedule& schedule, const PairBytes& bytes, int64_t to, int64_t from) {
  const int64_t received_bytes = bytes(schedule.wrap(from), schedule.rank);
  const int64_t sent_bytes = bytes(schedule.rank, schedule.wrap(to));
  if (received_bytes > 0) schedule.receive(from, received_bytes);
  if (sent_bytes > 0) schedule.send(to, sent_bytes);
}

}  // namespace

void dissemination_barrier(Schedule& schedule) {
  for (int64_t distance = 1; distance < schedule.size; distance *= 2) {
    schedule.exchange_step(schedule.rank + distance, 0, schedule.rank - distance, 0);
  }
}

void recursive_doubling_allgather(Schedule& schedule, const Blocks& blocks) {
  for (int64_t held = 1; held < schedule.size; held *= 2) {
    const int64_t peer = schedule.rank ^ held;
    schedule.exchange_step(peer, blocks.bytes(schedule.rank / held * held, held), peer,
                           blocks.bytes(peer / held * held, held));
  }
}

void bruck_allgather(Schedule& schedule, const Blocks& blocks) {
  const int64_t rank = schedule.rank;
  for (int64_t held = 1; held < schedule.size; held *= 2) {
    const int64_t count = std::min(held, schedule.size - held);
    schedule.exchange_step(rank - held, blocks.bytes(rank, count), rank + held,
                           blocks.bytes(rank + held, count));
  }
}

void ring_allgather(Schedule& schedule, const Blocks& blocks) {
  const int64_t rank = schedule.rank;
  for (int64_t step = 0; step + 1 < schedule.size; ++step) {
    schedule.exchange_step(rank + 1, blocks.bytes(rank - step), rank - 1, blocks.bytes(rank - step - 1));
  }
}

void bruck_alltoall(Schedule& schedule, int64_t block_bytes) {
  for (int64_t bit = 1; bit < schedule.size; bit *= 2) {
    // Each step forwards the blocks whose distance to go has this bit set.
    const int64_t count =
        (schedule.size / (2 * bit) * bit) + std::max<int64_t>((schedule.size % (2 * bit)) - bit, 0);
    schedule.exchange_step(schedule.rank + bit, count * block_bytes, schedule.rank - bit,
                           count * block_bytes);
  }
}

void scattered_alltoall(Schedule& schedule, const PairBytes& bytes, int64_t peers_per_step) {
  for (int64_t distance = 1; distance < schedule.size; ++distance) {
    exchange_if_any(schedule, bytes, schedule.rank + distance, schedule.rank - distance);
    if (distance % peers_per_step == 0) schedule.end_step();
  }
  schedule.end_step();
}

void pairwise_alltoall(Schedule& schedule, const PairBytes& bytes) {
  if (!is_power_of_two(schedule.size)) {
    scattered_alltoall(schedule, bytes, 1);
    return;
  }
  for (int64_t step = 1; step < schedule.size; ++step) {
    exchange_if_any(schedule, bytes, schedule.rank ^ step, schedule.rank ^ step);
    schedule.end_step();
  }
}

}  // namespace tracewind::replay
