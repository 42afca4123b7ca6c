#include "convert/reader/openmp/thread_events.hpp"

namespace tracewind::convert {
namespace {

constexpr int64_t kUndeferredFlag = 0x08000000;  // OMPT's ompt_task_undeferred
constexpr OTF2_RegionRef kNoCaller = OTF2_UNDEFINED_REGION;

}  // namespace

ThreadEvents::ThreadEvents(Cursor& cursor, RankTasks& rank, size_t thread)
    : cursor_(cursor),
      rank_(rank),
      stints_(cursor, rank, thread),
      next_birth_(rank.turns[rank.first_turns[thread]].first_birth) {
  cursor.enter_bare_call = [this](const Instant& now) {
    resume();
    open(kUnnamedCall, kNoCaller, now);
  };
  cursor.leave_bare_call = [this](const Instant& now) { stints_.leave(now); };
}

void ThreadEvents::enter(OTF2_RegionRef region) {
  resume();
  open(region, cursor_.caller(), cursor_.instant());
}

void ThreadEvents::enter_context(OTF2_CallingContextRef context, uint32_t) {
  const CallingContext& entered = cursor_.conversion.definitions.calling_context(context);
  resume();
  open(entered.region, entered.caller, cursor_.instant());
}

void ThreadEvents::leave_context(OTF2_CallingContextRef context) {
  leave(cursor_.conversion.definitions.calling_context(context).region);
}

void ThreadEvents::leave(OTF2_RegionRef region) {
  resume();
  if (!stints_.holds(region)) {
    const Region* left = find_in(cursor_.conversion.definitions.regions, region);
    const Construct construct = left == nullptr ? Construct::kOther : left->construct;
    if (construct == Construct::kOrdered && !open_sections_.empty()) {
      rank_.ordered_sections[open_sections_.back()].released = release_point();
      open_sections_.pop_back();
    }
    if (!awaits_lock(construct)) ++cursor_.conversion.oddities["unmatched_leave"];
    return;
  }
  Instant now = cursor_.instant();
  close_down_to(region, now);
  RegionEvents(cursor_).note_return();
  close(now);
}

void ThreadEvents::parameter(OTF2_ParameterRef parameter, uint64_t value) {
  const Access* access = find_in(cursor_.conversion.definitions.dependences, parameter);
  if (access == nullptr) {
    MessageEvents(cursor_).parameter(parameter, value);
    return;
  }
  const bool is_awaited = stints_.construct() == Construct::kTaskwait;
  stints_.note(is_awaited ? StepKind::kAwaitedDependence : StepKind::kDependence,
               {static_cast<int64_t>(value)}, kNone, *access);
}

void ThreadEvents::fork(OTF2_Paradigm model, uint32_t) {
  if (!accepts(model, "ThreadFork")) return;
  forked_teams_.push_back(rank_.births[next_birth_++].team);
  resume();
  open(kForkRegion, cursor_.caller(), cursor_.instant());
  stints_.note(StepKind::kFork, stints_.latest(), forked_teams_.back());
}

void ThreadEvents::join(OTF2_Paradigm model) {
  if (!accepts(model, "ThreadJoin")) return;
  resume();
  if (forked_teams_.empty() || !stints_.holds(kForkRegion))
    throw DamagedArchive("joins a team of threads that it has not forked");
  Instant now = cursor_.instant();
  close_down_to(kForkRegion, now);
  close(now);
  stints_.note(StepKind::kJoin, stints_.latest(), forked_teams_.back());
  forked_teams_.pop_back();
}

void ThreadEvents::begin_team(OTF2_CommRef comm) {
  if (accepts_team(comm, "ThreadTeamBegin")) next_turn();
}

void ThreadEvents::end_team(OTF2_CommRef comm) {
  if (!accepts_team(comm, "ThreadTeamEnd")) return;
  close_all();
  next_turn();
}

void ThreadEvents::create_task(OTF2_CommRef comm, uint32_t, uint32_t) {
  if (!accepts_team(comm, "ThreadTaskCreate")) return;
  const TaskId child = rank_.births[next_birth_++].task;
  resume();
  const bool is_bare = stints_.depth() == 0 || cursor_.stack.top().span != creation_.span;
  if (is_bare) open(kCreationRegion, kNoCaller, cursor_.instant());
  stints_.note(StepKind::kCreate, std::exchange(creation_, {}), child);
  // Outside a team there is no other thread to run it.
  if ((cursor_.attribute(cursor_.additions.task_flags, 0) & kUndeferredFlag) != 0 ||
      rank_.tasks[child].team == kNone)
    stints_.task().undeferred_child = child;
  if (is_bare) close(latest());
}

void ThreadEvents::switch_task(OTF2_CommRef comm, uint32_t, uint32_t) {
  if (accepts_team(comm, "ThreadTaskSwitch")) next_turn();
}

void ThreadEvents::complete_task(OTF2_CommRef comm, uint32_t, uint32_t) {
  if (!accepts_team(comm, "ThreadTaskComplete")) return;
  if (stints_.successor() != stints_.running()) close_all();
  next_turn();
}

void ThreadEvents::acquire_lock(OTF2_Paradigm model, uint32_t lock, uint32_t order) {
  if (!accepts(model, "ThreadAcquireLock")) return;
  resume();
  const Construct construct = stints_.construct();
  if (awaits_lock(construct)) {
    end_lock_wait(cursor_.instant(), order);
  } else {
    mark(kAcquisitionRegion, cursor_.instant());
  }
  if (construct != Construct::kOrdered)
    rank_.acquisitions.push_back({lock, order, stints_.running(), stints_.latest()});
}

void ThreadEvents::release_lock(OTF2_Paradigm model, uint32_t lock, uint32_t order) {
  if (!accepts(model, "ThreadReleaseLock")) return;
  resume();
  rank_.releases.push_back({lock, order, stints_.running(), {}, release_point()});
}

void ThreadEvents::finish() {
  close_all();
  while (stints_.successor() != kNone) {
    stints_.next_turn(latest());
    close_all();
  }
  stints_.finish();
}

bool ThreadEvents::accepts(OTF2_Paradigm model, const char* record) {
  if (model != OTF2_PARADIGM_OPENMP) cursor_.skip(record);
  return model == OTF2_PARADIGM_OPENMP;
}

bool ThreadEvents::accepts_team(OTF2_CommRef comm, const char* record) {
  const bool is_team = cursor_.conversion.definitions.team_sizes.count(comm) > 0;
  return accepts(is_team ? OTF2_PARADIGM_OPENMP : OTF2_PARADIGM_UNKNOWN, record);
}

void ThreadEvents::resume() {
  stints_.resume();
  if (stints_.task().owes_leave && stints_.construct() == Construct::kCreation) close(latest());
}

void ThreadEvents::open(OTF2_RegionRef region, OTF2_RegionRef caller, const Instant& now) {
  if (awaits_lock(stints_.construct()) &&
      cursor_.conversion.paths.find(region).construct == Construct::kBlock) {
    end_lock_wait(now, 0);
    stints_.enter(region, caller, latest());
    return;
  }
  stints_.enter(region, caller, now);
  switch (stints_.construct()) {
    case Construct::kCreation:
      creation_ = stints_.latest();
      break;
    case Construct::kBarrier:
      stints_.note(StepKind::kArrive, stints_.latest());
      break;
    case Construct::kWholeTaskgroup:
      ++cursor_.conversion.oddities["guessed_taskgroup_wait"];
      [[fallthrough]];
    case Construct::kTaskgroup:
      stints_.note(StepKind::kBeginGroup, stints_.latest());
      break;
    default:
      break;
  }
  if (stints_.depth() != 1) return;
  for (int32_t left = stints_.task().mutexes; left > 0; --left) {
    stints_.note(StepKind::kTakeMutex, mark(kAcquisitionRegion, latest()));
  }
}

void ThreadEvents::close(const Instant& now) {
  Task& task = stints_.task();
  const Construct construct = stints_.construct();
  // The span in which a task makes an undeferred child is the one in which it waits for it.
  if (construct == Construct::kCreation && task.undeferred_child != kNone) {
    task.owes_leave = !task.owes_leave && !rank_.tasks[task.undeferred_child].has_ended;
    if (task.owes_leave) return;
  }
  if (construct == Construct::kWholeTaskgroup) {
    open(kTaskgroupEndRegion, kNoCaller, latest());
    close(now);
  }
  stints_.leave(construct == Construct::kWholeTaskgroup ? latest() : now);
  switch (construct) {
    case Construct::kCreation:
      if (task.undeferred_child != kNone)
        stints_.note(StepKind::kAwaitChild, stints_.latest(), std::exchange(task.undeferred_child, kNone));
      break;
    case Construct::kBarrier:
      ++task.barriers_passed;
      stints_.note(StepKind::kPassBarrier, stints_.latest());
      break;
    case Construct::kTaskwait:
      stints_.note(StepKind::kTaskwait, stints_.latest());
      break;
    case Construct::kTaskgroupEnd:
      stints_.note(StepKind::kEndGroup, stints_.latest());
      break;
    case Construct::kBlock:
      block_end_ = stints_.latest();
      break;
    default:
      break;
  }
}

void ThreadEvents::close_down_to(OTF2_RegionRef region, Instant& now) {
  for (; cursor_.stack.top().region != region; now.asleep_ns = 0) {
    ++cursor_.conversion.oddities["unclosed_region"];
    close(now);
  }
}

void ThreadEvents::close_all() {
  resume();
  while (stints_.depth() > 0) {
    ++cursor_.conversion.oddities["unclosed_region"];
    close({cursor_.now_ns(), latest().cpu_ns});
  }
}

// A span of no length, for a record that needs a position.
Point ThreadEvents::mark(OTF2_RegionRef region, const Instant& now) {
  stints_.enter(region, kNoCaller, now);
  stints_.leave(latest());
  return stints_.latest();
}

void ThreadEvents::next_turn() {
  Instant now = cursor_.instant();
  if (stints_.has_spent_time(now)) {
    if (stints_.depth() == 0) resume();
    if (stints_.construct() == Construct::kWholeTaskgroup) {
      stints_.enter(kTaskgroupPauseRegion, kNoCaller, latest());
      stints_.leave(now);
      now = latest();
    }
  }
  stints_.next_turn(now);
}

void ThreadEvents::end_lock_wait(const Instant& now, int64_t order) {
  const bool is_ordered = stints_.construct() == Construct::kOrdered;
  const int64_t loop = (int64_t{stints_.task().team} * (int64_t{1} << 32)) + cursor_.stack.top().region;
  stints_.leave(now);
  if (!is_ordered) return;
  open_sections_.push_back(rank_.ordered_sections.size());
  rank_.ordered_sections.push_back({loop, order, stints_.running(), stints_.latest()});
}

Point ThreadEvents::release_point() {
  const Point point = stints_.latest();
  const bool is_in_call = stints_.construct() == Construct::kRuntime;
  return is_in_call || point.position == block_end_.position ? point
                                                             : mark(kReleaseRegion, cursor_.instant());
}

}  // namespace tracewind::convert
