#include "analysis/walks/excess.hpp"

#include <utility>

namespace tracewind::analysis {

Excess::Excess(const History& history, size_t paths) : by_path_(paths) {
  timesheets_.reserve(history.locations());
  for (size_t location = 0; location < history.locations(); ++location)
    timesheets_.emplace_back(history, static_cast<int32_t>(location));
}

void Excess::count(int32_t location, int64_t from_ns, int64_t to_ns, int sign) {
  timesheets_[location].for_each_charge(from_ns, to_ns, [&](const Account& account, int64_t time_ns) {
    Balance& balance = balance_of(account.path);
    (account.is_stall ? balance.stalled_ns[account.link_id] : balance.busy_ns) += sign * time_ns;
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
