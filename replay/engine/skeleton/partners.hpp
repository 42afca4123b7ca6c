// Who talks to whom in a skeleton's statements. Each index is made when it is first needed.
#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "replay/engine/skeleton/program.hpp"
#include "replay/engine/skeleton/sorted_lists.hpp"

namespace tracewind::replay {

// An exchange's messages, by their places among its own.
struct Pattern {
  SortedLists by_sender, by_receiver;
};

struct Communicators {
  struct Seat {
    int32_t group;  // kNone, if the rank takes no part
    int32_t comm_rank;
  };

  std::vector<Seat> seats;  // by rank
  SortedLists members;      // by group
};

class Partners {
 public:
  Partners(const Program& program, size_t ranks) : program_(program), ranks_(ranks) {}

  const Pattern& pattern_of(const Statement& exchange);
  const Communicators& communicators_of(const Statement& collective);

 private:
  const Program& program_;
  size_t ranks_;
  std::map<std::pair<int64_t, int64_t>, Pattern> patterns_;  // by their stretch of the messages
  std::map<int32_t, Communicators> communicators_;           // by operand
};

}  // namespace tracewind::replay
