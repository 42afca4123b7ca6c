// Simulated time is seconds in a double, as in SimGrid. Results are whole nanoseconds.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <stdexcept>

namespace tracewind::replay {

constexpr double kNever = std::numeric_limits<double>::infinity();

// Events closer than this happen together. Without it, rounding would split those of symmetric flows.
constexpr double kSimultaneousS = 1e-12;

// Results in nanoseconds overflow after 292 years.
constexpr double kHorizonS = 9e9;

inline void check_horizon(double time_s) {
  if (time_s > kHorizonS) throw std::overflow_error("the predicted time is centuries");
}

// Durations are differences of rounded instants, so that they add up exactly.
inline int64_t to_ns(double instant_s) { return std::llround(instant_s * 1e9); }

}  // namespace tracewind::replay
