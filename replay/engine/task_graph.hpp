// The part of a plan that says which cores run its tasks, and what they wait for in one another.
#pragma once

#include <cstdint>

namespace tracewind::replay {

// A list of operations that runs on one core at a time. A plain MPI rank is one task.
struct Task {
  int32_t rank;
  bool is_main;  // its end is its rank's MPI_Finalize
  int64_t first_op, end_op;
  int32_t lane;     // the location that its time is charged to; kNone, if that is whichever core runs it
  int32_t pool;     // kNone, if it has a core to itself
  int32_t home;     // the core of its pool that it prefers, or kNone
  bool is_pinned;   // it takes no other
  int64_t context;  // a core pays for a switch only between two different ones, and never for kNone
  int64_t order;    // of the tasks that are ready, the lowest runs first, and of those the first to come

  template <class Visit>
  static void columns(Visit visit) {
    visit("rank", &Task::rank);
    visit("is_main", &Task::is_main);
    visit("first_op", &Task::first_op);
    visit("end_op", &Task::end_op);
    visit("lane", &Task::lane);
    visit("pool", &Task::pool);
    visit("home", &Task::home);
    visit("is_pinned", &Task::is_pinned);
    visit("context", &Task::context);
    visit("order", &Task::order);
  }
};

// Cores that take tasks from one queue.
struct Pool {
  int32_t cores;
  int32_t first_lane;  // that of core 0, and the others follow. kNone, if its tasks have lanes of their own
  double switch_ns;

  template <class Visit>
  static void columns(Visit visit) {
    visit("cores", &Pool::cores);
    visit("first_lane", &Pool::first_lane);
    visit("switch_ns", &Pool::switch_ns);
  }
};

// Is passed once this many operations have signalled it or relays have arrived at it.
struct Sync {
  int32_t inputs;
  int64_t first_wait, end_wait;  // the subjects of the operations that await it

  template <class Visit>
  static void columns(Visit visit) {
    visit("inputs", &Sync::inputs);
    visit("first_wait", &Sync::first_wait);
    visit("end_wait", &Sync::end_wait);
  }
};

// One task's turn at a lock. Locks are counted from 0.
struct Holding {
  int64_t lock;

  template <class Visit>
  static void columns(Visit visit) {
    visit("lock", &Holding::lock);
  }
};

}  // namespace tracewind::replay
