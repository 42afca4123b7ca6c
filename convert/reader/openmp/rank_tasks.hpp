// What is known of one rank's tasks while it is read. A task may be made on a thread that is read after the
// one that runs it, so there are four stages:
//   survey        reads each thread, and notes who runs when and who makes whom;
//   lineage       follows that from parent to child, for the call path at which each task starts or resumes;
//   ThreadEvents  reads each thread again, makes its spans and stints, and notes each task's steps;
//   write_graph   turns the steps into syncs, locks and waits.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <vector>

#include "convert/reader/call_stack.hpp"
#include "convert/reader/openmp/rows.hpp"

namespace tracewind::convert {

using TaskId = int32_t;  // within the rank

// An Enter or a Leave.
struct Point {
  int64_t position = kNone;
  int64_t span = kNone;
  int64_t time_ns = kNone;

  bool is_known() const { return position != kNone; }
};

struct Task {
  TaskKind kind = TaskKind::kExplicit;
  int32_t team = kNone;

  // From the survey and the lineage.
  bool is_tied = false;
  bool is_created = false;
  int32_t mutexes = 0;  // at most: its mutexinoutset dependences
  TaskId parent = kNone;
  int32_t first_turn = kNone;
  int32_t origin = kNone;  // the call path at which it was made
  int32_t path = kNone;    // of its outermost span

  // Where it stands, while its spans are made.
  bool has_ended = false;
  bool owes_leave = false;  // of the span in which it made `undeferred_child`
  TaskId undeferred_child = kNone;
  int32_t innermost = kNone;  // the call path at which it was suspended
  int32_t floor = 0;          // how many spans lie below its own
  int32_t barriers_passed = 0;
  Point first{}, last{};
};

// One execution of a parallel region.
struct Team {
  explicit Team(int32_t size) : size(size) {}

  int32_t size;
  bool is_forked = false;
  std::vector<TaskId> members;  // the master first
};

// Where a task stands, beside where it stood when its turn began: it has left so many regions, and then
// entered those of a path in `RankTasks::entered`.
struct Place {
  int32_t left = 0;
  int32_t entered = kNone;
};

// The making of a task or of a team.
struct Birth {
  Place place;
  TaskId task = kNone;
  int32_t team = kNone;
};

// The time on one thread between two records that say which task runs.
struct Turn {
  TaskId task;
  int32_t thread;
  int64_t start_ns;
  int64_t end_ns;
  size_t first_birth;
  Place end{};
  int32_t next = kNone;    // of the same task
  int32_t base = kNone;    // the call path at its start
  bool has_moved = false;  // since the task's last turn, or it has had none
  uint32_t first_step = 0, end_step = 0;
};

enum class StepKind : int8_t {
  kCreate,      // `subject` is the child, whose dependences follow
  kDependence,  // on the address in `at.position`
  kAwaitedDependence,
  kAwaitChild,  // `subject`, which is undeferred
  kTaskwait,
  kBeginGroup,
  kEndGroup,
  kArrive,
  kPassBarrier,
  kFork,  // `subject` is the team
  kJoin,
  kTakeMutex,
  kDepart,  // for another thread
  kResume,  // on that thread
};

// Something in a task's own order that bears on other tasks.
struct Step {
  Point at;
  int32_t subject;
  StepKind kind;
  Access access = Access::kIn;
};

// One passage through a lock or an ordered section.
struct Holding {
  int64_t lock;
  int64_t order;
  TaskId task;
  Point acquired;
  Point released{};
};

// Time in which a thread ran nothing of the program, up to the position that it then went on with.
struct Pause {
  int64_t span;  // kNone between two parallel regions
  int64_t start_ns, end_ns;
  int64_t awaited_position;
  int32_t path;
  int32_t team = kNone, barrier = kNone;  // if it is at one
  bool awaits_lock = false;
};

struct RankTasks {
  RankTasks(const Definitions& definitions, int32_t rank) : rank(rank), entered(definitions) {}

  size_t end_birth(size_t turn) const {
    return turn + 1 < turns.size() ? turns[turn + 1].first_birth : births.size();
  }

  int64_t location_of(int64_t position) const { return std::prev(locations.upper_bound(position))->second; }

  int32_t rank;
  CallPaths entered;
  std::deque<Task> tasks;
  std::vector<Team> teams;
  std::deque<Turn> turns;  // one thread after another
  std::deque<Birth> births;
  std::vector<size_t> first_turns;   // of each thread
  std::vector<TaskId> family_order;  // each task before its children, and those in the order of their making

  TimedPart timed;                       // of the main thread
  std::map<int64_t, int64_t> locations;  // by their first positions
  std::deque<StintRow> stints;
  std::deque<Step> steps;
  std::deque<Pause> pauses;
  std::vector<Holding> acquisitions, releases, ordered_sections;
};

}  // namespace tracewind::convert
