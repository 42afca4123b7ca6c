#include "capture/recorder/wall_clock.hpp"

#include <fstream>
#include <string>

namespace tracewind::recorder {
namespace {

// The rate is good to 0.01% after a calibration, which makes 5 ns over the trusted stretch.
constexpr std::int64_t kCalibrationNs = 10'000'000;
constexpr double kTrustedNs = 50'000;
// A reading that took longer was interrupted, and does not tell which tick its time belongs to.
constexpr std::uint64_t kMaxReadingTicks = 500;

bool kernel_trusts_counter() {
  std::string source;
  std::ifstream("/sys/devices/system/clocksource/clocksource0/current_clocksource") >> source;
  return source == "tsc";
}

}  // namespace

[[gnu::noinline]] std::int64_t WallClock::ask_kernel() {
  static const bool has_counter = kernel_trusts_counter();
  if (!has_counter) return read_ns(CLOCK_MONOTONIC);
  const std::uint64_t before = read_ticks();
  const std::int64_t time_ns = read_ns(CLOCK_MONOTONIC);
  const std::uint64_t reading_ticks = read_ticks() - before;
  if (reading_ticks > kMaxReadingTicks) return time_ns;

  latest_ = {before + (reading_ticks / 2), time_ns};
  if (calibrated_.ticks == 0) calibrated_ = latest_;
  if (time_ns - calibrated_.time_ns >= kCalibrationNs && latest_.ticks > calibrated_.ticks) {
    const double ns_per_tick = static_cast<double>(time_ns - calibrated_.time_ns) /
                               static_cast<double>(latest_.ticks - calibrated_.ticks);
    scaled_ns_per_tick_ = static_cast<std::uint64_t>(ns_per_tick * (std::uint64_t{1} << kScaleBits));
    trusted_ticks_ = static_cast<std::uint64_t>(kTrustedNs / ns_per_tick);
    calibrated_ = latest_;
  }
  return time_ns;
}

}  // namespace tracewind::recorder
