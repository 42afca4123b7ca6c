#include "convert/reader/openmp/lineage.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

namespace tracewind::convert {
namespace {

class Lineage {
 public:
  Lineage(RankTasks& rank, CallPaths& paths) : rank_(rank), paths_(paths), is_reached_(rank.tasks.size()) {}

  void trace() {
    link_turns();
    // Only a damaged trace leaves any for the later rounds: those whose making is missing.
    for (const TaskKind kind : {TaskKind::kProgram, TaskKind::kThread, TaskKind::kExplicit}) {
      for (size_t task = 0; task < rank_.tasks.size(); ++task) {
        if (rank_.tasks[task].kind == kind && !is_reached_[task]) descend_from(static_cast<TaskId>(task));
      }
    }
  }

 private:
  void link_turns() {
    for (auto turn = static_cast<int32_t>(rank_.turns.size()) - 1; turn >= 0; --turn) {
      rank_.turns[turn].next = std::exchange(rank_.tasks[rank_.turns[turn].task].first_turn, turn);
    }
    std::vector<int32_t> turns;
    for (Task& task : rank_.tasks) {
      turns.clear();
      for (int32_t turn = task.first_turn; turn != kNone; turn = rank_.turns[turn].next)
        turns.push_back(turn);
      if (turns.empty() || rank_.turns[turns.front()].thread == rank_.turns[turns.back()].thread) continue;
      std::sort(turns.begin(), turns.end(), [&](int32_t a, int32_t b) {
        return std::tie(rank_.turns[a].start_ns, rank_.turns[a].end_ns, a) >
               std::tie(rank_.turns[b].start_ns, rank_.turns[b].end_ns, b);
      });
      task.first_turn = kNone;
      for (const int32_t turn : turns) rank_.turns[turn].next = std::exchange(task.first_turn, turn);
    }
  }

  void descend_from(TaskId root) {
    is_reached_[root] = true;
    pending_.push_back(root);
    while (!pending_.empty()) {
      const TaskId task = pending_.back();
      pending_.pop_back();
      rank_.family_order.push_back(task);
      const auto first_child = static_cast<ptrdiff_t>(pending_.size());
      follow(task);
      std::reverse(pending_.begin() + first_child, pending_.end());
    }
  }

  void follow(TaskId id) {
    Task& task = rank_.tasks[id];
    int32_t path = kNone;
    int32_t thread = kNone;
    for (int32_t number = task.first_turn; number != kNone; number = rank_.turns[number].next) {
      Turn& turn = rank_.turns[number];
      turn.base = path;
      turn.has_moved = std::exchange(thread, turn.thread) != turn.thread;
      for (size_t each = turn.first_birth; each < rank_.end_birth(number); ++each) {
        const Birth& birth = rank_.births[each];
        const int32_t origin = path_at(task, path, birth.place);
        if (birth.task != kNone) adopt(id, birth.task, origin);
        if (birth.team == kNone) continue;
        for (const TaskId member : rank_.teams[birth.team].members) adopt(id, member, origin);
      }
      if (turn.next != kNone) path = path_at(task, path, turn.end);
    }
  }

  void adopt(TaskId parent, TaskId child, int32_t origin) {
    if (is_reached_[child]) return;
    is_reached_[child] = true;
    rank_.tasks[child].parent = parent;
    rank_.tasks[child].origin = origin;
    pending_.push_back(child);
  }

  int32_t path_at(Task& task, int32_t path, const Place& place) {
    for (int32_t left = 0; left < place.left && path != kNone; ++left) {
      path = path == task.path ? kNone : paths_[path].parent;
    }
    regions_.clear();
    for (int32_t each = place.entered; each != kNone; each = rank_.entered[each].parent) {
      regions_.push_back(rank_.entered[each].region->id);
    }
    for (auto region = regions_.rbegin(); region != regions_.rend(); ++region) {
      if (path == kNone && task.kind != TaskKind::kProgram) {
        path = task.path = paths_.task_at(task.origin, *region);
      } else {
        path = paths_.child(path, *region, OTF2_UNDEFINED_REGION);
      }
    }
    return path;
  }

  RankTasks& rank_;
  CallPaths& paths_;
  std::vector<bool> is_reached_;
  std::vector<TaskId> pending_;
  std::vector<OTF2_RegionRef> regions_;
};

}  // namespace

void trace_lineage(RankTasks& rank, CallPaths& paths) { Lineage(rank, paths).trace(); }

}  // namespace tracewind::convert
