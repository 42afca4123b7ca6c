#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>

namespace tracewind::replay {

// Counts the operations and flows that are done, and now and then reports their share of those expected.
class Progress {
 public:
  explicit Progress(std::function<void(double)> report) : report_(std::move(report)) {}

  void expect(double more) { expected_ += more; }

  void advance() {
    if (++done_ < next_report_) return;
    next_report_ += static_cast<int64_t>(std::clamp(expected_ / kReports, kShortestPeriod, kLongestPeriod));
    report_(static_cast<double>(done_) / std::max(expected_, static_cast<double>(done_)));
  }

 private:
  static constexpr double kReports = 1000;
  static constexpr double kShortestPeriod = 4096;
  static constexpr double kLongestPeriod = 262'144;

  std::function<void(double)> report_;
  double expected_ = 0;
  int64_t done_ = 0;
  int64_t next_report_ = kShortestPeriod;
};

}  // namespace tracewind::replay
