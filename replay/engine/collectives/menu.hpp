// The algorithms that a scenario can name.
#pragma once

#include <cstdint>
#include <vector>

#include "replay/engine/collectives/schedule.hpp"

namespace tracewind::replay {

struct Algorithm {
  const char* collective;  // the scenario's key. Its v and w forms have the same algorithms
  const char* name;
  void (*write)(Schedule& schedule, const Sizes& sizes, int64_t radix);
  int64_t least_radix = 0;  // unless 0, the name is followed by -K
  bool needs_power_of_two = false;
};

const std::vector<Algorithm>& algorithm_menu();

}  // namespace tracewind::replay
