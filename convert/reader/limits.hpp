// What an archive may hold. Real traces stay far below; damaged ones would otherwise take hours, or all
// memory.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace tracewind::convert {

struct DamagedArchive : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct OversizedArchive : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Limit {
  size_t most;
  const char* unit;

  void check(size_t count) const {
    if (count > most) throw OversizedArchive("more than " + std::to_string(most) + " " + unit);
  }
};

constexpr Limit kLocationLimit{1'048'576, "locations"};
constexpr Limit kNestingLimit{16'384, "nested regions"};
constexpr Limit kNameLimit{65'536, "bytes in a name"};
constexpr Limit kCallPathLimit{1'048'576, "distinct call paths"};
constexpr Limit kTaskLimit{100'000'000, "tasks on one rank"};
constexpr Limit kTurnLimit{500'000'000, "task switches on one rank"};

}  // namespace tracewind::convert
