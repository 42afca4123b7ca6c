// Says when rates are to be solved again: once a share of the draining flows have started or ended, or once
// the first such change is older than that share of the time for which the changed flows drain. With few
// flows that is at every change, and with many the cost of a solve is spread over many changes.
#pragma once

#include <cmath>
#include <cstdint>

#include "replay/engine/time.hpp"

namespace tracewind::replay {

class Cadence {
 public:
  explicit Cadence(double share) : share_(share) {}

  void note_change(double now_s, double latency_s, double draining_s) {
    if (changes_++ == 0) first_change_s_ = now_s;
    latencies_s_ += latency_s;
    draining_s_ += draining_s;
    delays_s_ += now_s - first_change_s_;
    // A flow's time in draining is off by about the square of the share, and its latency is exact.
    const double share = draining_s_ > 0 ? share_ * std::sqrt(1 + (latencies_s_ / draining_s_)) : share_;
    const bool are_enough = changes_ >= 2 * share * flows_;  // each flow starts and ends
    due_s_ = are_enough ? now_s : first_change_s_ + (share * draining_s_ / changes_);
  }

  void restart(int64_t flows) {
    *this = Cadence(share_);
    flows_ = static_cast<double>(flows);
  }

  double due_s() const { return due_s_; }
  double mean_change_s(double now_s) const {
    return changes_ == 0 ? now_s : first_change_s_ + (delays_s_ / changes_);
  }

 private:
  double share_;
  double flows_ = 0;  // at the last solve
  double changes_ = 0;
  double first_change_s_ = 0;
  double latencies_s_ = 0;  // these three are summed over the changes
  double draining_s_ = 0;
  double delays_s_ = 0;  // after the first
  double due_s_ = kNever;
};

}  // namespace tracewind::replay
