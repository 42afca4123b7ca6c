// Lets tasks take turns on one thread's call stack. A switch closes the spans of one task and opens those of
// the next, but only once that one does something, so that a turn of no length leaves no trace.
#pragma once

#include "convert/reader/cursor.hpp"
#include "convert/reader/openmp/rank_tasks.hpp"

namespace tracewind::convert {

class Stints {
 public:
  Stints(Cursor& cursor, RankTasks& rank, size_t thread);

  TaskId running() const { return turn().task; }
  Task& task() { return rank_.tasks[running()]; }
  // Whether the running task has spans, open or not, and has run since the last Enter or Leave.
  bool has_spent_time(const Instant& now) const;

  // Who runs in the next turn, or kNone after the last.
  TaskId successor() const { return turn_ + 1 < end_turn_ ? rank_.turns[turn_ + 1].task : kNone; }
  void next_turn(const Instant& now);
  void finish();

  // Opens the running task's spans, if it has begun. What follows needs that done.
  void resume();
  size_t depth() const;  // of its own spans
  bool holds(OTF2_RegionRef region) const { return stack_.holds(region, depth()); }
  Construct construct() const {
    return depth() == 0 ? Construct::kOther : stack_.region_of(stack_.top()).construct;
  }
  void enter(OTF2_RegionRef region, OTF2_RegionRef caller, const Instant& now);
  void leave(const Instant& now);

  Point latest() const {
    return {cursor_.conversion.position - 1, stack_.latest_span(), stack_.latest().wall_ns};
  }
  void note(StepKind kind, const Point& at, int32_t subject = kNone, Access access = Access::kIn) {
    rank_.steps.push_back({at, subject, kind, access});
  }

 private:
  const Turn& turn() const { return rank_.turns[turn_]; }
  void open_turn();
  void begin_stint();
  void end_stint(int32_t suspended);
  void begin_task(OTF2_RegionRef region, const Instant& now);
  void suspend(const Instant& now);
  void note_pause(const Instant& now, int64_t awaited_position);

  Cursor& cursor_;
  CallStack& stack_;
  RankTasks& rank_;
  size_t turn_, end_turn_;
  TaskId open_ = kNone;     // whose stint is under way
  Instant switched_;        // when that task's turn ended, if it has
  bool has_moved_ = false;  // the running task, whose spans are yet to be opened here
  std::vector<int32_t> reopened_;
};

}  // namespace tracewind::convert
