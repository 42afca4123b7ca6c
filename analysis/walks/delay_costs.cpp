#include "analysis/walks/delay_costs.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "analysis/walks/blame.hpp"
#include "analysis/walks/excess.hpp"

namespace tracewind::analysis {
namespace {

// When locations were in step: as a wait ends, so are the one that waited and the one that it waited for.
class Meetings {
 public:
  explicit Meetings(const History& history) : times_ns_(history.locations()) {
    for (size_t index = 0; index < history.waits.size(); ++index) {
      const Wait& wait = history.waits[static_cast<int64_t>(index)];
      for (const int32_t location : {wait.location, wait.cause_location})
        times_ns_[location].push_back(wait.end_ns);
    }
    for (std::vector<int64_t>& times_ns : times_ns_) {
      std::sort(times_ns.begin(), times_ns.end());
      times_ns.erase(std::unique(times_ns.begin(), times_ns.end()), times_ns.end());
    }
  }

  // The last time that its two locations share, which may be the end of their waits for a third.
  int64_t last_before(const Wait& wait) const {
    const std::vector<int64_t>& own = times_ns_[wait.location];
    const std::vector<int64_t>& other = times_ns_[wait.cause_location];
    auto own_end = std::upper_bound(own.begin(), own.end(), wait.start_ns);
    auto other_end = std::upper_bound(other.begin(), other.end(), wait.start_ns);
    while (own_end != own.begin() && other_end != other.begin()) {
      if (own_end[-1] == other_end[-1]) return own_end[-1];
      if (own_end[-1] > other_end[-1]) {
        own_end = std::upper_bound(own.begin(), own_end, other_end[-1]);
      } else {
        other_end = std::upper_bound(other.begin(), other_end, own_end[-1]);
      }
    }
    return 0;
  }

 private:
  std::vector<std::vector<int64_t>> times_ns_;  // by location
};

// Each wait comes before all that led to it: the latest first, and of a chain that ends in one instant, as on
// a network without latency, the far end first.
std::vector<int64_t> effects_first(const ByLocation<Wait>& waits) {
  std::vector<int64_t> latest_first(waits.size());
  std::iota(latest_first.begin(), latest_first.end(), 0);
  std::vector<int64_t> released_by(waits.size(), kNone);
  std::vector<int32_t> releases(waits.size());
  for (const int64_t index : latest_first) {
    const Wait& wait = waits[index];
    const int64_t cause = waits.first_after(wait.cause_location, &Wait::end_ns, wait.end_ns - 1);
    if (cause == waits.end(wait.cause_location) || waits[cause].end_ns != wait.end_ns) continue;
    released_by[index] = cause;
    ++releases[cause];
  }
  std::stable_sort(latest_first.begin(), latest_first.end(),
                   [&](int64_t a, int64_t b) { return waits[a].end_ns > waits[b].end_ns; });
  std::vector<int64_t> order;
  for (int64_t index : latest_first) {
    while (index != kNone && releases[index] == 0) {
      order.push_back(index);
      releases[index] = kNone;  // so that it is not taken again
      index = released_by[index];
      if (index != kNone) --releases[index];
    }
  }
  return order;
}

}  // namespace

std::vector<DelayCost> delay_costs(const History& history, size_t paths) {
  const Meetings meetings(history);
  Excess excess(history, paths);
  Blame blame(history.waits);
  std::map<std::tuple<int32_t, int32_t, int32_t>, DelayCost> costs;
  for (const int64_t index : effects_first(history.waits)) {
    const Wait& wait = history.waits[index];
    const int64_t met_ns = meetings.last_before(wait);
    excess.count(wait.cause_location, met_ns, wait.end_ns, +1);
    excess.count(wait.location, met_ns, wait.start_ns, -1);
    const std::vector<Delay> delays = excess.take_delays();
    const Blame::Range waits_of_cause = blame.within(wait.cause_location, met_ns, wait.end_ns);
    auto late_ns = static_cast<double>(blame.waited_ns(waits_of_cause));
    for (const Delay& delay : delays) late_ns += delay.delay_ns;
    if (late_ns == 0) continue;
    const double short_term = std::min(static_cast<double>(wait.end_ns - wait.start_ns) / late_ns, 1.0);
    const double long_term = blame.caused_ns(index) / late_ns;
    for (const auto& [path, link, delay_ns] : delays) {
      DelayCost& cost =
          costs.try_emplace({wait.cause_location, path, link}, DelayCost{wait.cause_location, path, link})
              .first->second;
      cost.short_term_ns += short_term * delay_ns;
      cost.long_term_ns += long_term * delay_ns;
    }
    blame.add(waits_of_cause, short_term + long_term);
  }
  std::vector<DelayCost> rows;
  rows.reserve(costs.size());
  for (const auto& [key, cost] : costs) rows.push_back(cost);
  return rows;
}

}  // namespace tracewind::analysis
