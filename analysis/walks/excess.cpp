#include "analysis/walks/excess.hpp"

#include <utility>

namespace tracewind::analysis {

void Excess::count(int32_t location, int64_t from_ns, int64_t to_ns, int sign) {
  const auto count_busy = [&](int64_t start_ns, int64_t end_ns) {
    history_.for_each_stretch(location, start_ns, end_ns, [&](int32_t path, int64_t from, int64_t to) {
      balance_of(path).busy_ns += sign * (to - from);
    });
  };
  int64_t resumed_ns = from_ns;
  history_.waits.for_each_within(location, from_ns, to_ns, [&](int64_t, int64_t start_ns, int64_t end_ns) {
    count_busy(std::exchange(resumed_ns, end_ns), start_ns);
  });
  count_busy(resumed_ns, to_ns);
  history_.stalls.for_each_within(
      location, from_ns, to_ns, [&](int64_t stall, int64_t start_ns, int64_t end_ns) {
        history_.for_each_stretch(location, start_ns, end_ns, [&](int32_t path, int64_t from, int64_t to) {
          balance_of(path).stalled_ns[history_.stalls[stall].link_id] += sign * (to - from);
        });
      });
}

std::vector<Delay> Excess::take_delays() {
  std::vector<Delay> delays;
  for (const int32_t path : used_paths_) {
    const Balance balance = std::exchange(by_path_[path], {});
    if (balance.busy_ns <= 0) continue;
    int64_t net_stalled_ns = 0;
    int64_t longer_ns = 0;
    for (const auto& [link, stalled_ns] : balance.stalled_ns) {
      net_stalled_ns += stalled_ns;
      longer_ns += std::max<int64_t>(stalled_ns, 0);
    }
    const int64_t congestion_ns = std::clamp<int64_t>(net_stalled_ns, 0, balance.busy_ns);
    if (congestion_ns < balance.busy_ns)
      delays.push_back({path, kNone, static_cast<double>(balance.busy_ns - congestion_ns)});
    for (const auto& [link, stalled_ns] : balance.stalled_ns) {
      if (stalled_ns <= 0 || congestion_ns == 0) continue;
      const double share = static_cast<double>(stalled_ns) / static_cast<double>(longer_ns);
      delays.push_back({path, link, share * static_cast<double>(congestion_ns)});
    }
  }
  used_paths_.clear();
  return delays;
}

Excess::Balance& Excess::balance_of(int32_t path) {
  if (!std::exchange(by_path_[path].is_used, true)) used_paths_.push_back(path);
  return by_path_[path];
}

}  // namespace tracewind::analysis
