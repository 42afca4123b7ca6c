// Says when rates are to be solved again: once a share of the flows in flight have started or ended, or once
// the first such change is older than that share of the changed flows' mean lifetime. With few flows that is
// at every change, and with many the cost of a solve is spread over many changes.
#pragma once

#include <algorithm>
#include <cstdint>

#include "replay/engine/time.hpp"

namespace tracewind::replay {

class Cadence {
 public:
  explicit Cadence(double share) : share_(share) {}

  void note_change(double now_s, double lifetime_s) {
    if (changes_++ == 0) first_change_s_ = now_s;
    lifetimes_s_ += lifetime_s;
    delays_s_ += now_s - first_change_s_;
    due_s_ = changes_ >= quota_ ? now_s : first_change_s_ + (share_ * lifetimes_s_ / changes_);
  }

  void restart(int64_t flows_in_flight) {
    *this = Cadence(share_);
    quota_ = 2 * share_ * static_cast<double>(flows_in_flight);  // each starts and ends
  }

  double due_s() const { return due_s_; }
  double mean_change_s(double now_s) const {
    return changes_ == 0 ? now_s : first_change_s_ + (delays_s_ / changes_);
  }

 private:
  double share_;
  double quota_ = 0;
  double changes_ = 0;
  double first_change_s_ = 0;
  double lifetimes_s_ = 0;  // summed over the changes
  double delays_s_ = 0;     // after the first
  double due_s_ = kNever;
};

}  // namespace tracewind::replay
