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
  int64_t bytes;
};

// An algorithm writes all of its steps, and a schedule keeps only the one that is wanted, or a million ranks'
// would not fit. Algorithms see ranks counted from the root, so that the root is always 0. Peers wrap round
// the communicator.
class Schedule {
 public:
  Schedule(int32_t comm_rank, int32_t size, int32_t root, int64_t wanted_step,
           std::vector<Exchange>& exchanges)
      : rank(comm_rank - root + (comm_rank < root ? size : 0)),
        size(size),
        exchanges(exchanges),
        root_(root),
        wanted_step_(wanted_step) {
    exchanges.clear();
  }

  void send(int64_t peer, int64_t bytes) { add(peer, true, bytes); }
  void receive(int64_t peer, int64_t bytes) { add(peer, false, bytes); }
  void end_step() { ++steps_; }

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

  // As many steps, of which only the wanted one is written.
  template <class Write>
  void rounds(int64_t count, const Write& write) {
    const int64_t first = steps_;
    if (first <= wanted_step_ && wanted_step_ < first + count) {
      steps_ = wanted_step_;
      write(wanted_step_ - first);
    }
    steps_ = first + count;
  }

  // Written so far, the empty ones too.
  int64_t steps() const { return steps_; }
  int64_t wrap(int64_t peer) const { return 0 <= peer && peer < size ? peer : ((peer % size) + size) % size; }

  const int64_t rank;
  const int64_t size;
  std::vector<Exchange>& exchanges;  // with the peers' ranks in the communicator

 private:
  void add(int64_t peer, bool is_send, int64_t bytes) {
    if (steps_ == wanted_step_)
      exchanges.push_back({static_cast<int32_t>(wrap(peer + root_)), is_send, bytes});
  }

  int32_t root_;
  int64_t wanted_step_;
  int64_t steps_ = 0;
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
    if (first < 0 || first >= count) first = ((first % count) + count) % count;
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

// How often 1 must be doubled to reach it.
inline int64_t doublings_to(int64_t number) {
  int64_t doublings = 0;
  while ((int64_t{1} << doublings) < number) ++doublings;
  return doublings;
}

inline int64_t floor_power_of_two(int64_t number) {
  int64_t power = 1;
  while (2 * power <= number) power *= 2;
  return power;
}

}  // namespace tracewind::replay
