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
  Schedule(int32_t comm_rank, int32_t size, int32_t root)
      : rank((comm_rank - root + size) % size), size(size), root_(root) {}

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

  int64_t wrap(int64_t peer) const { return ((peer % size) + size) % size; }
  int32_t comm_rank_of(int64_t peer) const { return static_cast<int32_t>(wrap(peer + root_)); }

  const int64_t rank;
  const int64_t size;
  std::vector<Exchange> exchanges;

 private:
  void add(int64_t peer, bool is_send, int64_t bytes) {
    exchanges.push_back({comm_rank_of(peer), is_send, false, bytes});
  }

  int32_t root_;
};

// A buffer cut into one block for each rank.
struct Blocks {
  int64_t count;
  std::function<int64_t(int64_t)> offset_bytes;  // of a block, or for `count` the buffer's length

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

inline bool is_power_of_two(int64_t number) { return (number & (number - 1)) == 0; }

inline int64_t floor_power_of_two(int64_t number) {
  int64_t power = 1;
  while (2 * power <= number) power *= 2;
  return power;
}

}  // namespace tracewind::replay
