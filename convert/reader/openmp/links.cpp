#include "convert/reader/openmp/links.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "convert/reader/openmp/dependences.hpp"

namespace tracewind::convert {
namespace {

// What a task takes over from the place where it was made.
struct Ties {
  SyncId start = kNone;
  SyncId group = kNone;  // the innermost taskgroup
  int32_t barrier = 0;   // its team's next
};

// What a task knows of its children so far.
struct Family {
  Family(TaskId parent, int32_t barrier) : parent(parent), barrier(barrier) {}

  TaskId parent;
  int32_t barrier;
  std::vector<SyncId> groups;  // the open ones; kNone until one has a task
  std::vector<TaskId> unawaited;
  Dependences dependences;
  std::vector<Dependence> awaited;
  std::vector<int64_t> mutexes;  // its own, which it has yet to take
  Point departure;
};

class Linker {
 public:
  Linker(const RankTasks& rank, const std::vector<int64_t>& numbers, Syncs& syncs, Conversion& conversion)
      : rank_(rank),
        numbers_(numbers),
        syncs_(syncs),
        conversion_(conversion),
        ties_(rank.tasks.size()),
        barriers_(rank.teams.size()),
        joins_(rank.teams.size(), kNone) {}

  Barriers link() {
    for (const TaskId task : rank_.family_order) {
      if (has_begun(task)) follow(task);
    }
    for (const TaskId task : rank_.family_order) {
      if (has_begun(task) && rank_.tasks[task].kind == TaskKind::kExplicit) link_end(task);
    }
    return std::move(barriers_);
  }

 private:
  bool has_begun(TaskId task) const { return numbers_[task] != kNone; }

  bool has_members(int32_t team) const {
    if (team == kNone) return false;
    const std::vector<TaskId>& members = rank_.teams[team].members;
    return std::any_of(members.begin(), members.end(), [&](TaskId member) { return has_begun(member); });
  }

  void follow(TaskId task) {
    Family family{task, ties_[task].barrier};
    if (auto own = mutexes_.extract(task)) family.mutexes = std::move(own.mapped());
    for (int32_t number = rank_.tasks[task].first_turn; number != kNone; number = rank_.turns[number].next) {
      const Turn& turn = rank_.turns[number];
      for (uint32_t step = turn.first_step; step < turn.end_step; ++step) {
        if (rank_.steps[step].kind == StepKind::kCreate) {
          create(family, rank_.steps[step], dependences_after(step, turn.end_step));
        } else {
          take(family, rank_.steps[step]);
        }
      }
    }
    keep_recorded_order(family.unawaited);
  }

  std::vector<Dependence> dependences_after(uint32_t step, uint32_t end) const {
    std::vector<Dependence> list;
    for (++step; step < end && rank_.steps[step].kind == StepKind::kDependence; ++step) {
      list.push_back({rank_.steps[step].at.position, rank_.steps[step].access});
    }
    return list;
  }

  void take(Family& family, const Step& step) {
    switch (step.kind) {
      case StepKind::kAwaitedDependence:
        family.awaited.push_back({step.at.position, step.access});
        break;
      case StepKind::kAwaitChild:
        if (has_begun(step.subject)) await({step.subject}, step.at);
        break;
      case StepKind::kTaskwait:
        pass_taskwait(family, step.at);
        break;
      case StepKind::kBeginGroup:
        family.groups.push_back(kNone);
        break;
      case StepKind::kEndGroup:
        if (family.groups.empty()) break;
        if (family.groups.back() != kNone) syncs_.wait(family.groups.back(), step.at, WaitKind::kTaskgroup);
        family.groups.pop_back();
        break;
      case StepKind::kArrive:
      case StepKind::kPassBarrier:
        meet(family, step);
        break;
      case StepKind::kFork:
        fork(step.subject, step.at);
        break;
      case StepKind::kJoin:
        join(step.subject, step.at);
        break;
      case StepKind::kTakeMutex:
        if (family.mutexes.empty()) break;
        conversion_.tables.locks.add(
            {family.mutexes.back(), step.at.position, rank_.tasks[family.parent].last.position});
        family.mutexes.pop_back();
        break;
      case StepKind::kDepart:
        family.departure = step.at;
        break;
      case StepKind::kResume:
        syncs_.blame(step.at, family.departure);
        break;
      default:
        break;
    }
  }

  void create(Family& family, const Step& step, std::vector<Dependence> list) {
    const TaskId child = step.subject;
    if (!has_begun(child) || rank_.tasks[child].parent != family.parent) return;
    if (!family.groups.empty() && family.groups.back() == kNone) family.groups.back() = syncs_.add();
    const SyncId start = syncs_.add();
    ties_[child] = {start, family.groups.empty() ? ties_[family.parent].group : family.groups.back(),
                    family.barrier};
    family.unawaited.push_back(child);
    syncs_.input(start, step.at);
    syncs_.wait(start, rank_.tasks[child].first, WaitKind::kStart);
    if (list.empty()) return;
    for (const TaskId before : family.dependences.predecessors(list)) {
      syncs_.input(start, rank_.tasks[before].last);
      conversion_.tables.task_edges.add({numbers_[before], numbers_[child]});
    }
    std::vector<int64_t> mutexes = family.dependences.add(child, list, conversion_.locks);
    if (!mutexes.empty()) mutexes_[child] = std::move(mutexes);
  }

  void pass_taskwait(Family& family, const Point& at) {
    if (family.awaited.empty()) {
      await(family.unawaited, at);
      keep_recorded_order(family.unawaited);
    } else {
      await(family.dependences.predecessors(family.awaited), at);
      family.awaited.clear();
    }
  }

  void await(const std::vector<TaskId>& children, const Point& at) {
    if (children.empty()) return;
    const SyncId sync = syncs_.add();
    for (const TaskId child : children) syncs_.input(sync, rank_.tasks[child].last);
    syncs_.wait(sync, at, WaitKind::kTaskwait);
  }

  void meet(Family& family, const Step& step) {
    const Task& member = rank_.tasks[family.parent];
    if (member.kind != TaskKind::kThread) return;
    std::vector<Barrier>& barriers = barriers_[member.team];
    if (barriers.size() == static_cast<size_t>(family.barrier)) barriers.push_back({syncs_.add()});
    Barrier& barrier = barriers[family.barrier];
    if (step.kind == StepKind::kArrive) {
      syncs_.input(barrier.sync, step.at);
      keep_later(barrier.last_arrival, step.at);
      return;
    }
    syncs_.wait(barrier.sync, step.at, WaitKind::kBarrier);
    ++family.barrier;
    // Which thread makes the next tasks is often chance, so no edge may depend on it.
    family.dependences = {};
    keep_recorded_order(family.unawaited);
  }

  void fork(int32_t team, const Point& at) {
    if (!has_members(team)) return;
    const SyncId start = syncs_.add();
    syncs_.input(start, at);
    for (const TaskId member : rank_.teams[team].members) {
      if (has_begun(member)) syncs_.wait(start, rank_.tasks[member].first, WaitKind::kStart);
    }
  }

  void join(int32_t team, const Point& at) {
    if (!has_members(team)) return;
    joins_[team] = syncs_.add();
    syncs_.wait(joins_[team], at, WaitKind::kJoin);
    for (const TaskId member : rank_.teams[team].members) {
      if (has_begun(member)) syncs_.input(joins_[team], rank_.tasks[member].last);
    }
  }

  void link_end(TaskId id) {
    const Task& task = rank_.tasks[id];
    const Ties& ties = ties_[id];
    if (ties.group != kNone) syncs_.input(ties.group, task.last);
    if (task.team == kNone || ties.start == kNone) return;
    const std::vector<Barrier>& barriers = barriers_[task.team];
    const SyncId sync =
        static_cast<size_t>(ties.barrier) < barriers.size() ? barriers[ties.barrier].sync : joins_[task.team];
    if (sync != kNone) syncs_.input(sync, task.last);
  }

  // Without the lists, any sibling that ended before a task began may have been its predecessor. A task
  // follows the start of the one that began before it, and the ends that came in between, which implies all
  // the others. Empties `siblings`.
  void keep_recorded_order(std::vector<TaskId>& siblings) {
    if (!conversion_.has_dependences && siblings.size() > 1) {
      conversion_.oddities["recorded_task_order"] += static_cast<int64_t>(siblings.size());
      const auto by = [&](Point Task::* point) {
        std::vector<TaskId> sorted = siblings;
        std::stable_sort(sorted.begin(), sorted.end(), [&](TaskId a, TaskId b) {
          return (rank_.tasks[a].*point).time_ns < (rank_.tasks[b].*point).time_ns;
        });
        return sorted;
      };
      const std::vector<TaskId> starts = by(&Task::first);
      const std::vector<TaskId> ends = by(&Task::last);
      auto ended = ends.begin();
      for (size_t nth = 1; nth < starts.size(); ++nth) {
        const SyncId start = ties_[starts[nth]].start;
        syncs_.order_after(start, rank_.tasks[starts[nth - 1]].first);
        for (; has_ended_before(*ended, starts[nth]); ++ended) syncs_.input(start, rank_.tasks[*ended].last);
      }
    }
    siblings.clear();
  }

  // Tasks of no length that share one moment are taken in the order of their making.
  bool has_ended_before(TaskId one, TaskId other) const {
    const Task& earlier = rank_.tasks[one];
    const int64_t start_ns = rank_.tasks[other].first.time_ns;
    return earlier.last.time_ns <= start_ns &&
           std::tie(earlier.first.time_ns, numbers_[one]) < std::tie(start_ns, numbers_[other]);
  }

  const RankTasks& rank_;
  const std::vector<int64_t>& numbers_;
  Syncs& syncs_;
  Conversion& conversion_;
  std::vector<Ties> ties_;
  Barriers barriers_;
  std::vector<SyncId> joins_;  // of each team
  std::unordered_map<TaskId, std::vector<int64_t>> mutexes_;
};

}  // namespace

Barriers link_tasks(const RankTasks& rank, const std::vector<int64_t>& numbers, Syncs& syncs,
                    Conversion& conversion) {
  return Linker(rank, numbers, syncs, conversion).link();
}

}  // namespace tracewind::convert
