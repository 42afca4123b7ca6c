// Delay costs: each wait is traced back to the work that made its partner late (Böhme, Geimer, Wolf and
// Arnold, 2010). docs/causes.md gives the rules.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/walks/history.hpp"

namespace tracewind::analysis {

struct DelayCost {
  int32_t location, path;
  int32_t link_id;  // kNone, unless the delay was congestion
  double short_term_ns = 0;
  double long_term_ns = 0;

  template <class Visit>
  static void columns(Visit visit) {
    visit("location", &DelayCost::location);
    visit("path", &DelayCost::path);
    visit("link_id", &DelayCost::link_id);
    visit("short_term_ns", &DelayCost::short_term_ns);
    visit("long_term_ns", &DelayCost::long_term_ns);
  }
};

std::vector<DelayCost> delay_costs(const History& history, size_t paths);

}  // namespace tracewind::analysis
