#include "analysis/walks/phase_overlap.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace tracewind::analysis {
namespace {

// A location begins or ceases to compute in a phase.
struct Change {
  int64_t time_ns;
  int32_t phase, locations;
};

std::vector<Change> changes_in_order(const History& history, const std::vector<PathPhase>& phase_of_path) {
  std::vector<Change> changes;
  for (size_t index = 0; index < history.locations(); ++index) {
    const auto location = static_cast<int32_t>(index);
    const auto side = history.lanes[location].is_main ? &PathPhase::on_main : &PathPhase::on_other;
    history.for_each_stretch(location, [&](int32_t path, int64_t from_ns, int64_t to_ns) {
      const int32_t phase = phase_of_path[path].*side;
      if (phase == kNone) return;
      if (!changes.empty() && changes.back().phase == phase && changes.back().time_ns == from_ns) {
        changes.back().time_ns = to_ns;
      } else {
        changes.push_back({from_ns, phase, +1});
        changes.push_back({to_ns, phase, -1});
      }
    });
  }
  std::stable_sort(changes.begin(), changes.end(),
                   [](const Change& a, const Change& b) { return a.time_ns < b.time_ns; });
  return changes;
}

}  // namespace

std::vector<PhasePair> phase_overlap(const History& history, const std::vector<PathPhase>& phase_of_path) {
  std::vector<int32_t> locations_in(phase_of_path.size());
  std::map<int32_t, int64_t> since_ns;  // of the phases that some location is in
  std::map<std::pair<int32_t, int32_t>, int64_t> together_ns;
  for (const auto& [time_ns, phase, locations] : changes_in_order(history, phase_of_path)) {
    locations_in[phase] += locations;
    if (locations_in[phase] > 0) {
      since_ns.try_emplace(phase, time_ns);
      continue;
    }
    const int64_t began_ns = since_ns.extract(phase).mapped();
    for (const auto& [other, other_began_ns] : since_ns) {
      const int64_t shared_ns = time_ns - std::max(began_ns, other_began_ns);
      if (shared_ns > 0) together_ns[std::minmax(phase, other)] += shared_ns;
    }
  }
  std::vector<PhasePair> rows;
  for (const auto& [pair, time_ns] : together_ns) {
    rows.push_back({pair.first, pair.second, time_ns});
    rows.push_back({pair.second, pair.first, time_ns});
  }
  return rows;
}

}  // namespace tracewind::analysis
