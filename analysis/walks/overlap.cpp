#include "analysis/walks/overlap.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace tracewind::analysis {
namespace {

// The union of one rank's intervals.
class Cover {
 public:
  void add(const Interval& interval) { parts_.emplace_back(interval.start_ns, interval.end_ns); }

  // After the last `add`, and before the first stretch of each location.
  void rewind() {
    if (!std::exchange(is_sorted_, true)) std::stable_sort(parts_.begin(), parts_.end());
    next_ = 0;
  }

  // How much of a stretch it covers. Each stretch must be later than the one before.
  int64_t covered_ns(int64_t from_ns, int64_t to_ns) {
    int64_t total_ns = 0;
    for (; next_ < parts_.size() && parts_[next_].first < to_ns; ++next_) {
      const auto [start_ns, end_ns] = parts_[next_];
      total_ns += std::max<int64_t>(std::min(end_ns, to_ns) - std::max(start_ns, from_ns), 0);
      if (end_ns > to_ns) break;
      from_ns = std::max(from_ns, end_ns);
    }
    return total_ns;
  }

 private:
  std::vector<std::pair<int64_t, int64_t>> parts_;
  size_t next_ = 0;  // those before it have ended
  bool is_sorted_ = false;
};

}  // namespace

std::vector<Overlap> overlap(const History& history, const std::vector<Interval>& flows,
                             const std::vector<Interval>& requests) {
  std::vector<Cover> flowing(history.locations());
  for (const Interval& flow : flows) flowing[flow.location].add(flow);
  std::vector<Cover> open = flowing;
  for (const Interval& request : requests) open[request.location].add(request);

  std::vector<Overlap> rows;
  for (size_t index = 0; index < history.locations(); ++index) {
    if (!history.lanes[index].is_core) continue;
    const auto location = static_cast<int32_t>(index);
    const int32_t main_thread = history.lanes[index].main_thread;
    flowing[main_thread].rewind();
    open[main_thread].rewind();
    std::unordered_map<int32_t, size_t> row_of_path;
    history.for_each_stretch(location, [&](int32_t path, int64_t from_ns, int64_t to_ns) {
      const auto [found, is_new] = row_of_path.try_emplace(path, rows.size());
      if (is_new) rows.push_back({location, path});
      Overlap& row = rows[found->second];
      row.flowing_ns += flowing[main_thread].covered_ns(from_ns, to_ns);
      row.open_ns += open[main_thread].covered_ns(from_ns, to_ns);
    });
  }
  return rows;
}

}  // namespace tracewind::analysis
