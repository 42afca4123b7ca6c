// The critical path: from the location that ends last, back in time, and at the end of each wait over to the
// location that ended it (Böhme, Wolf, de Supinski, Schulz and Geimer, 2012).
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/walks/history.hpp"

namespace tracewind::analysis {

struct Stretch {
  int32_t location, path;
  int64_t start_ns, end_ns;

  template <class Visit>
  static void columns(Visit visit) {
    visit("location", &Stretch::location);
    visit("path", &Stretch::path);
    visit("start_ns", &Stretch::start_ns);
    visit("end_ns", &Stretch::end_ns);
  }
};

// Its stretches follow one another from `start_ns` to `end_ns`. One that no edges cover has no path.
std::vector<Stretch> critical_path(const History& history, int32_t last_location, int64_t start_ns,
                                   int64_t end_ns);

}  // namespace tracewind::analysis
