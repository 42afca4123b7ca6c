#include "analysis/walks/timesheet.hpp"

#include <algorithm>
#include <map>

namespace tracewind::analysis {
namespace {

constexpr int64_t kFewestEdgesBetweenMarks = 32;
constexpr int64_t kMostEdgesToWalk = 4 * kFewestEdgesBetweenMarks;

}  // namespace

std::pair<const Timesheet::Mark*, const Timesheet::Mark*> Timesheet::marks_within(int64_t from_ns,
                                                                                  int64_t to_ns) {
  const ByLocation<Edge>& edges = history_.edges;
  const int64_t far_edge = edges.first_after(location_, &Edge::time_ns, from_ns) + kMostEdgesToWalk;
  if (far_edge >= edges.end(location_) || edges[far_edge].time_ns >= to_ns) return {};
  if (marks_.empty()) set_marks();
  const auto first = std::partition_point(marks_.begin(), marks_.end(),
                                          [&](const Mark& mark) { return mark.time_ns < from_ns; });
  const auto end =
      std::partition_point(first, marks_.end(), [&](const Mark& mark) { return mark.time_ns <= to_ns; });
  if (first == end) return {};
  return {&*first, &end[-1]};
}

void Timesheet::set_marks() {
  const ByLocation<Edge>& edges = history_.edges;
  std::map<Account, size_t> numbers;
  Mark mark{edges[edges.first(location_)].time_ns, {}};
  // With more accounts the marks lie further apart, so that they never take more room than the edges.
  for (int64_t edge = edges.first(location_); edge < edges.end(location_);
       edge += std::max(kFewestEdgesBetweenMarks, static_cast<int64_t>(accounts_.size()))) {
    walk(mark.time_ns, edges[edge].time_ns, [&](const Account& account, int64_t time_ns) {
      const auto [found, is_new] = numbers.try_emplace(account, accounts_.size());
      if (is_new) {
        accounts_.push_back(account);
        mark.totals_ns.push_back(0);
      }
      mark.totals_ns[found->second] += time_ns;
    });
    mark.time_ns = edges[edge].time_ns;
    marks_.push_back(mark);
  }
}

}  // namespace tracewind::analysis
