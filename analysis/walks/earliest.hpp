// How soon each position of a task graph can be reached, given all the cores that it can use.
#pragma once

#include <cstdint>
#include <vector>

namespace tracewind::analysis {

// A position, and the work that leads up to it.
struct Step {
  int64_t work_ns;
  bool follows;  // the position before it

  template <class Visit>
  static void columns(Visit visit) {
    visit("work_ns", &Step::work_ns);
    visit("follows", &Step::follows);
  }
};

// An input of a sync, or a wait for one. Syncs are counted from 0.
struct Tie {
  int64_t sync, position;

  template <class Visit>
  static void columns(Visit visit) {
    visit("sync", &Tie::sync);
    visit("position", &Tie::position);
  }
};

struct Reached {
  int64_t time_ns;  // kNone in a cycle, and behind one

  template <class Visit>
  static void columns(Visit visit) {
    visit("time_ns", &Reached::time_ns);
  }
};

// By position. A sync without inputs holds nothing up.
std::vector<Reached> earliest(const std::vector<Step>& steps, const std::vector<Tie>& inputs,
                              const std::vector<Tie>& waits);

}  // namespace tracewind::analysis
