// How much of a location's time in each call path is spent while it communicates.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/walks/history.hpp"

namespace tracewind::analysis {

struct Interval {
  int32_t location;
  int64_t start_ns, end_ns;

  template <class Visit>
  static void columns(Visit visit) {
    visit("location", &Interval::location);
    visit("start_ns", &Interval::start_ns);
    visit("end_ns", &Interval::end_ns);
  }
};

struct Overlap {
  int32_t location, path;
  int64_t flowing_ns = 0;  // with a flow under way
  int64_t open_ns = 0;     // with that, or with a request open

  template <class Visit>
  static void columns(Visit visit) {
    visit("location", &Overlap::location);
    visit("path", &Overlap::path);
    visit("flowing_ns", &Overlap::flowing_ns);
    visit("open_ns", &Overlap::open_ns);
  }
};

// A row for each path that takes time on a core. The intervals are on main threads, in any order.
std::vector<Overlap> overlap(const History& history, const std::vector<Interval>& flows,
                             const std::vector<Interval>& requests);

}  // namespace tracewind::analysis
