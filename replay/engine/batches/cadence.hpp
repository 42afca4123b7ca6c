// Says when rates are to be solved again: once a share of the draining flows have started or ended, or once
// the first such change is older than that share of the time for which the changed flows drain. With few
// flows that is at every change, and with many the cost of a solve is spread over many changes.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "replay/engine/time.hpp"

namespace tracewind::replay {

class Cadence {
 public:
  explicit Cadence(double share) : share_(share) {}

  void note_change(double now_s, double latency_s, double draining_s) {
    if (batch_.changes++ == 0) batch_.first_s = now_s;
    batch_.latencies_s += latency_s;
    batch_.draining_s += draining_s;
    batch_.delays_s += now_s - batch_.first_s;
    // A flow's time in draining is off by about the square of the share, and its latency is exact.
    const double share = share_ * std::sqrt(1 + (batch_.latencies_s / (batch_.draining_s + kSimultaneousS)));
    patience_s_ = share * batch_.draining_s / batch_.changes;
    due_s_ = batch_.changes >= changes_in(share) ? now_s : batch_.first_s + patience_s_;
  }

  // Rates that have not settled are taken up again, less and less often, even if nothing changes.
  void restart(double now_s, int64_t flows, bool is_settled) {
    if (batch_.changes == 0) patience_s_ = 2 * std::max(patience_s_, kSimultaneousS);
    due_s_ = is_settled ? kNever : now_s + patience_s_;
    flows_ = static_cast<double>(flows);
    batch_ = {};
  }

  double share() const { return share_; }
  double due_s() const { return due_s_; }
  double mean_change_s(double now_s) const {
    return batch_.changes == 0 ? now_s : batch_.first_s + (batch_.delays_s / batch_.changes);
  }
  // One keeps up with a steady stream of changes. A burst has earned as many as the solves that it saved.
  int affordable_passes() const {
    constexpr double kMostPasses = 20;
    return static_cast<int>(
        std::clamp(std::round(batch_.changes / (changes_in(share_) + 1e-3)), 1.0, kMostPasses));
  }

 private:
  // The changes since the last solve.
  struct Batch {
    double changes = 0;
    double first_s = 0;
    double latencies_s = 0;  // these three are sums
    double draining_s = 0;
    double delays_s = 0;  // after the first
  };

  double changes_in(double share) const { return 2 * share * flows_; }  // each flow starts and ends

  double share_;
  double flows_ = 0;  // at the last solve
  Batch batch_;
  double patience_s_ = 0;
  double due_s_ = kNever;
};

}  // namespace tracewind::replay
