// The first reading of a rank's threads: which task runs when, and where it makes others.
#pragma once

#include <cstdint>
#include <exception>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

#include "convert/reader/archive.hpp"
#include "convert/reader/conversion.hpp"
#include "convert/reader/openmp/rank_tasks.hpp"

namespace tracewind::convert {

// Whether a thread makes a task, or is in a team with others.
bool uses_tasks(Archive& archive, const Definitions& definitions, OTF2_LocationRef location, uint64_t events);

class Survey {
 public:
  struct Outcome {
    uint64_t sound_events = 0;  // those before the failure
    std::exception_ptr failure = nullptr;
  };

  Survey(const Conversion& conversion, RankTasks& rank) : conversion_(conversion), rank_(rank) {}

  Outcome read_thread(Archive& archive, OTF2_LocationRef location, uint64_t events);

 private:
  struct Membership {
    OTF2_CommRef comm;
    TaskId member;
    TaskId outer;
  };

  template <auto kHandler, class... Fields>
  static OTF2_CallbackCode handle(OTF2_LocationRef, OTF2_TimeStamp ticks, uint64_t event, void* receiver,
                                  OTF2_AttributeList*, Fields... fields);

  void enter(OTF2_RegionRef id);
  void leave(OTF2_RegionRef id);
  void enter_context(OTF2_CallingContextRef context, uint32_t unwind_distance);
  void leave_context(OTF2_CallingContextRef context);
  void parameter(OTF2_ParameterRef parameter, uint64_t value);
  void fork(OTF2_Paradigm model, uint32_t requested_threads);
  void begin_team(OTF2_CommRef comm);
  void end_team(OTF2_CommRef comm);
  void create_task(OTF2_CommRef comm, uint32_t creator, uint32_t generation);
  void switch_task(OTF2_CommRef comm, uint32_t creator, uint32_t generation);
  void complete_task(OTF2_CommRef comm, uint32_t creator, uint32_t generation);

  bool is_team(OTF2_CommRef comm) const { return conversion_.definitions.team_sizes.count(comm) > 0; }
  TaskId add_task(TaskKind kind, int32_t team);
  TaskId task_named(OTF2_CommRef comm, uint32_t creator, uint32_t generation);
  int32_t next_team(OTF2_CommRef comm);
  TaskId running() const { return rank_.turns.back().task; }
  void start_turn(TaskId task);
  void suspend_for(TaskId task);
  void leave_team();

  const Conversion& conversion_;
  RankTasks& rank_;
  // Generations start again in each parallel region, so a team's nth is told by counting on each thread.
  std::map<OTF2_CommRef, std::vector<int32_t>> teams_;
  std::unordered_map<int64_t, std::unordered_map<uint64_t, TaskId>> names_;  // in each team

  struct Thread {
    int32_t number = 0;
    int64_t now_ns = 0;
    TaskId program = kNone;
    TaskId newest_child = kNone;  // while its dependences may follow
    bool has_forked = false;
    std::map<OTF2_CommRef, size_t> teams_begun;
    std::vector<Membership> memberships;
    std::vector<TaskId> suspended;  // those that can only go on here
    Outcome outcome;
  } thread_;
};

}  // namespace tracewind::convert
