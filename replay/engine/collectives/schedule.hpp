// One rank's share of a collective algorithm: steps of sends and receives, each complete before the next
// begins.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace tracewind::replay {

struct Exchange {
  int32_t peer;
  bool is_send;
  bool ends_step;
  int64_t bytes;
};

// Algorithms see ranks counted from the root, so that the root is always 0. Peers wrap round the
// communicator.
class Schedule {
 public:
  Schedule(int32_t comm_rank, int32_t size, int32_t root, int64_t first_round = 0)
      : rank((comm_rank - root + size) % size), size(size), root_(root), first_round_(first_round) {}

  void send(int64_t peer, int64_t bytes) { add(peer, true, bytes); }
  void receive(int64_t peer, int64_t bytes) { add(peer, false, bytes); }
  void end_step() {
    if (!exchanges.empty()) exchanges.back().ends_step = true;
  }

  void send_step(int64_t peer, int64_t bytes) {
    send(peer, bytes);
    end_step();
  }
  void receive_step(int64_t peer, int64_t bytes) {
    receive(peer, bytes);
    end_step();
  }
  void exchange_step(int64_t to, int64_t sent_bytes, int64_t from, int64_t received_bytes) {
    receive(from, received_bytes);
    send_step(to, sent_bytes);
  }

  // Ends an algorithm with rounds that grow in number with the ranks. Only a few are written at a time, or
  // all ranks' schedules together would be quadratic. The algorithm is asked again from `next_round` on.
  void last_rounds(int64_t count, const std::function<void(int64_t round)>& write) {
    constexpr size_t kEnoughExchanges = 16;
    if (first_round_ > 0) exchanges.clear();
    for (int64_t round = first_round_; round < count; ++round) {
      if (round > first_round_ && exchanges.size() >= kEnoughExchanges) {
        next_round = round;
        return;
      }
      write(round);
      end_step();
    }
  }

  int64_t wrap(int64_t peer) const { return ((peer % size) + size) % size; }
  int32_t comm_rank_of(int64_t peer) const { return static_cast<int32_t>(wrap(peer + root_)); }

  const int64_t rank;
  const int64_t size;
  std::vector<Exchange> exchanges;
  int64_t next_round = 0;  // unless 0, more follows

 private:
  void add(int64_t peer, bool is_send, int64_t bytes) {
    exchanges.push_back({comm_rank_of(peer), is_send, false, bytes});
  }

  int32_t root_;
  int64_t first_round_;
};

// A buffer cut into one block for each rank.
struct Blocks {
  int64_t count;
  std::function<int64_t(int64_t)> offset_bytes;  // of a block, or for `count` the buffer's length

  static Blocks cut(int64_t bytes, int64_t count) {
    return {count, [=](int64_t piece) { return bytes * piece / count; }};
  }

  int64_t total_bytes() const { return offset_bytes(count); }

  // Of `blocks` blocks from `first` on, wrapping round at the end.
  int64_t bytes(int64_t first, int64_t blocks = 1) const {
    first = ((first % count) + count) % count;
    const int64_t end = first + blocks;
    return (end > count ? total_bytes() + offset_bytes(end - count) : offset_bytes(end)) -
           offset_bytes(first);
  }
};

// The bytes that one rank sends to another.
using PairBytes = std::function<int64_t(int64_t, int64_t)>;

// The sizes of one call, with ranks counted from the root.
struct Sizes {
  Blocks blocks;      // each rank's own
  PairBytes between;  // in an all-to-all
  bool is_uneven;     // whether `between` differs from pair to pair

  // Where all ranks have the same size, the root's stands for it, so that they agree even if the trace does
  // not.
  int64_t bytes() const { return blocks.bytes(0); }
};

inline bool is_power_of_two(int64_t number) { return (number & (number - 1)) == 0; }

inline int64_t floor_power_of_two(int64_t number) {
  int64_t power = 1;
  while (2 * power <= number) power *= 2;
  return power;
}

}  // namespace tracewind::replay
