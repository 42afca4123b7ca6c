#include "analysis/walks/critical_path.hpp"

namespace tracewind::analysis {
namespace {

// Where the path came from, and when.
struct Handover {
  int32_t location;
  int64_t time_ns;
};

Handover last_handover(const History& history, int32_t location, int64_t before_ns) {
  const int64_t wait = history.waits.first_after(location, &Wait::start_ns, before_ns - 1) - 1;
  if (wait >= history.waits.first(location))
    return {history.waits[wait].cause_location, std::min(history.waits[wait].end_ns, before_ns)};
  // Another thread was started by its rank's main one.
  const int32_t main_thread = history.lanes[location].main_thread;
  if (location == main_thread) return {kNone, 0};
  return {main_thread, std::min(history.edges[history.edges.first(location)].time_ns, before_ns)};
}

// The path's stays on one location, from the last to the first.
std::vector<Stretch> walk_back(const History& history, int32_t location, int64_t start_ns, int64_t end_ns) {
  std::vector<Stretch> stays;
  size_t moves_in_no_time = 0;
  while (end_ns > start_ns) {
    Handover handover = last_handover(history, location, end_ns);
    moves_in_no_time = handover.time_ns == end_ns ? moves_in_no_time + 1 : 0;
    // Clocks that disagree can show ranks that wait for each other. Then this one did not really wait.
    if (moves_in_no_time > history.locations()) {
      const int64_t wait = history.waits.first_after(location, &Wait::start_ns, end_ns - 1) - 1;
      if (wait >= history.waits.first(location)) handover = {location, history.waits[wait].start_ns};
    }
    const int64_t from_ns = std::max(handover.time_ns, start_ns);
    if (from_ns < end_ns) stays.push_back({location, kNone, from_ns, end_ns});
    location = handover.location;
    end_ns = from_ns;
  }
  return stays;
}

void append(std::vector<Stretch>& path, const Stretch& next) {
  if (next.start_ns == next.end_ns) return;
  if (!path.empty() && path.back().location == next.location && path.back().path == next.path) {
    path.back().end_ns = next.end_ns;
  } else {
    path.push_back(next);
  }
}

}  // namespace

std::vector<Stretch> critical_path(const History& history, int32_t last_location, int64_t start_ns,
                                   int64_t end_ns) {
  const std::vector<Stretch> stays = walk_back(history, last_location, start_ns, end_ns);
  std::vector<Stretch> path;
  for (auto stay = stays.rbegin(); stay != stays.rend(); ++stay) {
    int64_t covered_ns = stay->start_ns;
    history.for_each_stretch(stay->location, stay->start_ns, stay->end_ns,
                             [&](int32_t call_path, int64_t from_ns, int64_t to_ns) {
                               append(path, {stay->location, kNone, covered_ns, from_ns});
                               append(path, {stay->location, call_path, from_ns, to_ns});
                               covered_ns = to_ns;
                             });
    append(path, {stay->location, kNone, covered_ns, stay->end_ns});
  }
  return path;
}

}  // namespace tracewind::analysis
