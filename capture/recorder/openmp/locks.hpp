// Numbers the program's locks, critical sections and ordered loops, and the turns that threads take at each.
#pragma once

#include <atomic>
#include <cstdint>

namespace tracewind::recorder::openmp {

class Lock {
 public:
  // The lock that the runtime calls `id`. It lasts as long as the process.
  static Lock& of(std::uint64_t id);
  // The program has made a new lock, perhaps where an old one was.
  static void renew(std::uint64_t id);

  // The runtime reports a release after the fact, when the next thread may be in already. That one waits here
  // for the report, so that holdings never overlap in the trace.
  void take_over();
  void hand_over() { is_held_.store(false, std::memory_order_release); }

  // The rest is for the holder. Only turns that are recorded count.
  void count_turn();
  bool is_turn_recorded() const { return is_turn_recorded_; }
  std::uint32_t number() const { return number_; }
  std::uint32_t turn() const { return turn_; }

 private:
  std::atomic<bool> is_held_ = false;
  bool is_turn_recorded_ = false;
  std::uint32_t number_ = 0;
  std::uint32_t turn_ = 0;
};

}  // namespace tracewind::recorder::openmp
