// Wall time, a thread's CPU time, and the part of their difference that the thread slept.
#pragma once

#include <atomic>
#include <cstdint>

#include "capture/recorder/wall_clock.hpp"

namespace tracewind::recorder {

struct Reading {
  std::int64_t wall_ns = 0;
  std::int64_t cpu_ns = 0;
  std::int64_t asleep_ns = 0;
};

// Where the time in the program's own code went, over all threads that use the CPU clock.
struct ComputationTotals {
  std::atomic<std::int64_t> on_core_ns = 0;
  std::atomic<std::int64_t> queued_ns = 0;
  std::atomic<std::int64_t> asleep_ns = 0;
};

inline ComputationTotals computation_totals;

// The CPU clock of the thread that uses it. CPU time is read on the side nearest to the program's own code,
// so that as little as possible of the recorder's work counts as computation.
class CpuClock {
 public:
  CpuClock() = default;
  CpuClock(const CpuClock&) = delete;
  CpuClock& operator=(const CpuClock&) = delete;
  ~CpuClock();

  // Ends a stretch of the program's own code, and says how long it slept.
  Reading end_computation();
  // Ends a stretch inside MPI, where sleeping is only a way to wait.
  Reading end_call();

 private:
  // Totals since the thread began. Off its core, a thread is either queued for one or asleep.
  struct Absence {
    std::int64_t off_core_ns = 0;
    std::int64_t queued_ns = 0;
    std::int64_t sleeps = 0;
    std::int64_t preemptions = 0;
  };

  void start();
  void count_on_core(std::int64_t cpu_ns);
  bool was_off_core(const Reading& reading) const;
  std::int64_t take_asleep_ns();
  Absence read_absence() const;
  std::int64_t read_queued_ns() const;

  Absence explained_;
  std::int64_t latest_cpu_ns_ = 0;
  std::int64_t uncounted_ns_ = 0;
  int schedstat_ = -1;
  bool started_ = false;
};

}  // namespace tracewind::recorder
