#include "convert/reader/openmp/stints.hpp"

#include <algorithm>

namespace tracewind::convert {

Stints::Stints(Cursor& cursor, RankTasks& rank, size_t thread)
    : cursor_(cursor),
      stack_(cursor.stack),
      rank_(rank),
      turn_(rank.first_turns[thread]),
      end_turn_(thread + 1 < rank.first_turns.size() ? rank.first_turns[thread + 1] : rank.turns.size()) {
  rank.locations[cursor.conversion.position] = cursor.location;
  if (thread > 0) stack_.follow(rank.timed);
  open_turn();
}

bool Stints::has_spent_time(const Instant& now) const {
  if (open_ == running()) return depth() > 0 && now.wall_ns > stack_.latest().wall_ns;
  const int64_t since_ns = open_ == kNone ? stack_.latest().wall_ns : switched_.wall_ns;
  return rank_.tasks[running()].innermost != kNone && now.wall_ns > since_ns;
}

void Stints::next_turn(const Instant& now) {
  if (open_ == running()) {
    switched_ = now;
    if (turn().next != kNone && rank_.turns[turn().next].has_moved) {
      suspend(now);
      note(StepKind::kDepart, latest());
    }
  }
  rank_.turns[turn_++].end_step = static_cast<uint32_t>(rank_.steps.size());
  open_turn();
}

void Stints::open_turn() {
  rank_.turns[turn_].first_step = static_cast<uint32_t>(rank_.steps.size());
  has_moved_ = turn().has_moved;
  if (has_moved_) task().innermost = turn().base;
}

void Stints::finish() {
  if (open_ != kNone) suspend(switched_);
  rank_.turns[turn_].end_step = static_cast<uint32_t>(rank_.steps.size());
}

void Stints::resume() {
  Task& resumed = task();
  if (open_ == running() || resumed.innermost == kNone) return;
  if (open_ != kNone) suspend(switched_);
  reopened_ = {std::exchange(resumed.innermost, kNone)};
  if (resumed.kind == TaskKind::kExplicit) {
    resumed.floor = static_cast<int32_t>(stack_.depth());
    for (int32_t path = reopened_.back(); path != resumed.path;) {
      path = cursor_.conversion.paths[path].parent;
      if (path == kNone) break;  // only in a damaged trace
      reopened_.push_back(path);
    }
  }
  begin_stint();
  rank_.stints.back().reopened = static_cast<int32_t>(reopened_.size());
  // No time leads up to these Enters: what has passed since belongs inside them.
  const Instant latest_instant{stack_.latest().wall_ns, stack_.latest().cpu_ns};
  const Instant then = latest_instant.wall_ns == kNone ? cursor_.instant() : latest_instant;
  for (auto path = reopened_.rbegin(); path != reopened_.rend(); ++path) {
    stack_.enter_path(*path, then);
    if (std::exchange(has_moved_, false)) note(StepKind::kResume, latest());
  }
}

size_t Stints::depth() const { return open_ == running() ? stack_.depth() - rank_.tasks[open_].floor : 0; }

void Stints::enter(OTF2_RegionRef region, OTF2_RegionRef caller, const Instant& now) {
  if (task().kind == TaskKind::kProgram && open_ != running()) {
    if (open_ != kNone) suspend(switched_);
    begin_stint();
  }
  if (open_ != running()) {
    begin_task(region, now);
    return;
  }
  stack_.enter(region, caller, now);
  if (task().kind == TaskKind::kProgram && !task().first.is_known()) {
    task().first = latest();
    task().path = stack_.top().path;
  }
}

void Stints::begin_task(OTF2_RegionRef region, const Instant& now) {
  Task& begun = task();
  if (begun.first.is_known()) throw DamagedArchive("goes on with a task that has ended");
  begun.path = cursor_.conversion.paths.task_at(begun.origin, region);
  if (open_ != kNone) suspend(now);
  if (now.wall_ns > stack_.latest().wall_ns)
    rank_.pauses.push_back({kNone, stack_.latest().wall_ns, now.wall_ns, cursor_.conversion.position, kNone});
  begun.floor = static_cast<int32_t>(stack_.depth());
  begin_stint();
  stack_.enter_path(begun.path, {now.wall_ns, now.cpu_ns});
  begun.first = latest();
}

void Stints::leave(const Instant& now) {
  note_pause(now, cursor_.conversion.position);
  cursor_.leave(now);
  if (depth() > 0) return;
  task().last = latest();
  if (task().kind == TaskKind::kProgram) return;
  task().has_ended = true;
  end_stint(0);
}

void Stints::suspend(const Instant& now) {
  Task& suspended = rank_.tasks[open_];
  const int32_t depth = static_cast<int32_t>(stack_.depth()) - suspended.floor;
  const int32_t closed = suspended.kind == TaskKind::kExplicit ? depth : std::min(depth, 1);
  if (closed > 0) {
    suspended.innermost = stack_.top().path;
    note_pause(now, cursor_.conversion.position + closed);
    cursor_.leave(now);
    for (int32_t more = closed - 1; more > 0; --more) cursor_.leave({now.wall_ns, now.cpu_ns});
    if (!suspended.has_ended && now.wall_ns >= suspended.last.time_ns) suspended.last = latest();
  }
  end_stint(closed);
}

void Stints::note_pause(const Instant& now, int64_t awaited_position) {
  const Call& call = stack_.top();
  const Construct construct = stack_.region_of(call).construct;
  if (!is_sync(construct) || now.wall_ns == stack_.latest().wall_ns) return;
  Pause pause{call.span, stack_.latest().wall_ns, now.wall_ns, awaited_position, call.path};
  pause.awaits_lock = awaits_lock(construct);
  if (const Task& paused = rank_.tasks[open_];
      construct == Construct::kBarrier && paused.kind == TaskKind::kThread) {
    pause.team = paused.team;
    pause.barrier = paused.barriers_passed;
  }
  rank_.pauses.push_back(pause);
}

void Stints::begin_stint() {
  open_ = running();
  rank_.stints.push_back({open_, cursor_.location, cursor_.conversion.position, kNone, 0, 0});
}

void Stints::end_stint(int32_t suspended) {
  open_ = kNone;
  rank_.stints.back().end_position = cursor_.conversion.position;
  rank_.stints.back().suspended = suspended;
}

}  // namespace tracewind::convert
