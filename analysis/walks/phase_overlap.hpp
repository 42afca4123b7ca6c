// For how long each two phases are computed at once.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/walks/history.hpp"

namespace tracewind::analysis {

// The phase that a call path computes in, or kNone. A thread other than a main one is idle between its
// regions.
struct PathPhase {
  int32_t on_main, on_other;

  template <class Visit>
  static void columns(Visit visit) {
    visit("on_main", &PathPhase::on_main);
    visit("on_other", &PathPhase::on_other);
  }
};

struct PhasePair {
  int32_t phase, other_phase;
  int64_t together_ns;

  template <class Visit>
  static void columns(Visit visit) {
    visit("phase", &PhasePair::phase);
    visit("other_phase", &PhasePair::other_phase);
    visit("together_ns", &PhasePair::together_ns);
  }
};

// Each pair that meets, in both orders. Phases are numbered from 0, and are no more than the paths.
std::vector<PhasePair> phase_overlap(const History& history, const std::vector<PathPhase>& phase_of_path);

}  // namespace tracewind::analysis
