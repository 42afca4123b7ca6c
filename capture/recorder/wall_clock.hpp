// The monotonic clock, read twice for each MPI call and so made as cheap as it safely can be.
//
// Where the kernel keeps time by the processor's counter, a reading that closely follows one from the kernel
// is extrapolated from that counter, at half the cost. The error stays within tens of nanoseconds.
#pragma once

#include <cstdint>
#include <ctime>

namespace tracewind::recorder {

inline std::int64_t read_ns(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return (time.tv_sec * std::int64_t{1'000'000'000}) + time.tv_nsec;
}

class WallClock {
 public:
  std::int64_t now_ns() {
    const std::uint64_t elapsed_ticks = read_ticks() - latest_.ticks;
    if (elapsed_ticks >= trusted_ticks_) return ask_kernel();
    return latest_.time_ns + static_cast<std::int64_t>((elapsed_ticks * scaled_ns_per_tick_) >> kScaleBits);
  }

 private:
  static constexpr int kScaleBits = 32;

  struct Anchor {
    std::uint64_t ticks = 0;
    std::int64_t time_ns = 0;
  };

  static std::uint64_t read_ticks() {
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return 0;
#endif
  }

  std::int64_t ask_kernel();

  Anchor calibrated_;
  Anchor latest_;
  std::uint64_t scaled_ns_per_tick_ = 0;
  std::uint64_t trusted_ticks_ = 0;
};

inline std::int64_t wall_ns() {
  static thread_local WallClock clock;
  return clock.now_ns();
}

// A processor reads its counter ahead of slow instructions. For gaps of a few hundred nanoseconds, it must
// not.
inline std::int64_t ordered_wall_ns() {
#ifdef __x86_64__
  __builtin_ia32_lfence();
#endif
  return wall_ns();
}

}  // namespace tracewind::recorder
