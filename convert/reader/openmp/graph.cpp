#include "convert/reader/openmp/graph.hpp"

#include <algorithm>
#include <vector>

#include "convert/reader/openmp/links.hpp"
#include "convert/reader/openmp/locks.hpp"

namespace tracewind::convert {
namespace {

// Returns each task's number in the run, or kNone if it never began.
std::vector<int64_t> write_tasks(RankTasks& rank, Conversion& conversion) {
  std::vector<int64_t> numbers(rank.tasks.size(), kNone);
  for (const TaskId id : rank.family_order) {
    const Task& task = rank.tasks[id];
    if (!task.first.is_known()) {
      if (task.kind == TaskKind::kExplicit) ++conversion.oddities["unstarted_task"];
      continue;
    }
    const int64_t parent = task.parent == kNone ? kNone : numbers[task.parent];
    if (task.kind != TaskKind::kProgram) {
      if (parent == kNone) ++conversion.oddities["orphaned_task"];
      if (!task.has_ended) ++conversion.oddities["unfinished_task"];
    }
    numbers[id] = conversion.tasks++;
    conversion.tables.tasks.add(
        {numbers[id], task.kind, rank.rank, task.path, parent, task.first.time_ns, task.last.time_ns});
  }
  for (; !rank.stints.empty(); rank.stints.pop_front()) {
    StintRow stint = rank.stints.front();
    stint.task = numbers[stint.task];
    if (stint.task == kNone)
      throw DamagedArchive("a task of rank " + std::to_string(rank.rank) +
                           " goes on, but its start is missing");
    conversion.tables.stints.add(stint);
  }
  return numbers;
}

void audit_teams(const RankTasks& rank, Conversion& conversion) {
  for (const Team& team : rank.teams) {
    const auto count = [&](auto is_counted) {
      return std::count_if(team.members.begin(), team.members.end(),
                           [&](TaskId member) { return is_counted(rank.tasks[member]); });
    };
    const int32_t barriers = rank.tasks[team.members.front()].barriers_passed;
    if (count([](const Task& member) { return member.first.is_known(); }) < team.size) {
      ++conversion.oddities["incomplete_team"];
    } else if (count([&](const Task& member) { return member.barriers_passed != barriers; }) > 0) {
      ++conversion.oddities["uneven_barriers"];
    }
  }
}

// A pause lasts until its cause, and what is left of it after that is the runtime's overhead.
void write_delays(const RankTasks& rank, const Syncs& syncs, const Barriers& barriers, Tables& tables) {
  for (const Pause& pause : rank.pauses) {
    const Point cause = syncs.cause_of(pause.awaited_position);
    const int64_t location = rank.location_of(pause.awaited_position - (pause.span == kNone ? 0 : 1));
    int64_t start_ns = std::max(pause.start_ns, rank.timed.from_ns);
    const int64_t end_ns = std::min({pause.end_ns, cause.time_ns, rank.timed.until_ns});
    const auto write_up_to = [&](const Point& ender, Delay delay) {
      const int64_t until_ns = std::min(end_ns, ender.time_ns);
      if (until_ns <= start_ns) return;
      tables.delays.add({location, pause.span, pause.path, delay, std::exchange(start_ns, until_ns), until_ns,
                         rank.location_of(ender.position), ender.span});
    };
    if (pause.team != kNone && static_cast<size_t>(pause.barrier) < barriers[pause.team].size()) {
      const Point& arrival = barriers[pause.team][pause.barrier].last_arrival;
      write_up_to(arrival.time_ns <= cause.time_ns ? arrival : cause, Delay::kAtBarrier);
    }
    write_up_to(cause, pause.awaits_lock ? Delay::kForLock : Delay::kIdle);
  }
}

}  // namespace

void write_graph(RankTasks& rank, Conversion& conversion) {
  const std::vector<int64_t> numbers = write_tasks(rank, conversion);
  audit_teams(rank, conversion);
  Syncs syncs(conversion);
  const Barriers barriers = link_tasks(rank, numbers, syncs, conversion);
  rank.steps = {};
  rank.turns = {};
  link_locks(rank, syncs, conversion);
  link_ordered_sections(rank, syncs);
  syncs.close();
  write_delays(rank, syncs, barriers, conversion.tables);
}

}  // namespace tracewind::convert
