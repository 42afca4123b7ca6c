// SplitMix64 (Steele, Lea and Flood, 2014). The standard's distributions differ between libraries, and a seed
// must give the same draws everywhere.
#pragma once

#include <cstdint>

namespace tracewind::platforms {

constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;

// The draw that follows this state.
inline uint64_t scrambled(uint64_t state) {
  uint64_t bits = state + kGoldenRatio;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

class Dice {
 public:
  explicit Dice(uint64_t seed) : state_(seed) {}

  // From 0 to `count` - 1.
  int64_t below(int64_t count) {
    const uint64_t bits = scrambled(state_);
    state_ += kGoldenRatio;
    return static_cast<int64_t>(bits % static_cast<uint64_t>(count));
  }

 private:
  uint64_t state_;
};

}  // namespace tracewind::platforms
