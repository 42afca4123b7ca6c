#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <tuple>
#include <vector>

#include "replay/engine/request.hpp"
#include "replay/engine/time.hpp"

namespace tracewind::replay {

// Resumes waiters at set times, those of one instant in the order in which they were set.
class Timers {
 public:
  void set(double time_s, Waiter& waiter) { queue_.emplace(time_s, count_++, &waiter); }
  bool empty() const { return queue_.empty(); }
  double next_s() const { return empty() ? kNever : std::get<double>(queue_.top()); }

  void fire(double now_s) {
    while (next_s() <= now_s + kSimultaneousS) {
      Waiter* waiter = std::get<Waiter*>(queue_.top());
      queue_.pop();
      waiter->resume();
    }
  }

 private:
  using Timer = std::tuple<double, uint64_t, Waiter*>;

  std::priority_queue<Timer, std::vector<Timer>, std::greater<>> queue_;
  uint64_t count_ = 0;
};

}  // namespace tracewind::replay
