// The records of a thread in a run with tasks. Handlers take the arguments of libotf2's callbacks.
#pragma once

#include <optional>
#include <vector>

#include "convert/reader/message_events.hpp"
#include "convert/reader/openmp/stints.hpp"
#include "convert/reader/region_events.hpp"

namespace tracewind::convert {

class ThreadEvents {
 public:
  ThreadEvents(Cursor& cursor, RankTasks& rank, size_t thread);

  void enter(OTF2_RegionRef region);
  void leave(OTF2_RegionRef region);
  void enter_context(OTF2_CallingContextRef context, uint32_t unwind_distance);
  void leave_context(OTF2_CallingContextRef context);
  void parameter(OTF2_ParameterRef parameter, uint64_t value);
  void fork(OTF2_Paradigm model, uint32_t requested_threads);
  void join(OTF2_Paradigm model);
  void begin_team(OTF2_CommRef comm);
  void end_team(OTF2_CommRef comm);
  void create_task(OTF2_CommRef comm, uint32_t creator, uint32_t generation);
  void switch_task(OTF2_CommRef comm, uint32_t creator, uint32_t generation);
  void complete_task(OTF2_CommRef comm, uint32_t creator, uint32_t generation);
  void acquire_lock(OTF2_Paradigm model, uint32_t lock, uint32_t order);
  void release_lock(OTF2_Paradigm model, uint32_t lock, uint32_t order);

  void finish();

 private:
  // Whether a record is OpenMP's. Any other is counted as skipped.
  bool accepts(OTF2_Paradigm model, const char* record);
  bool accepts_team(OTF2_CommRef comm, const char* record);

  Instant latest() const { return {cursor_.stack.latest().wall_ns, cursor_.stack.latest().cpu_ns}; }
  void resume();
  void open(OTF2_RegionRef region, OTF2_RegionRef caller, const Instant& now);
  void close(const Instant& now);
  void close_down_to(OTF2_RegionRef region, Instant& now);
  void close_all();
  Point mark(OTF2_RegionRef region, const Instant& now);
  void next_turn();
  void end_lock_wait(const Instant& now, int64_t order);
  Point release_point();

  Cursor& cursor_;
  RankTasks& rank_;
  Stints stints_;
  size_t next_birth_;
  Point creation_;   // the Enter of a region that has yet to make its task
  Point block_end_;  // of the last critical or ordered section
  std::vector<int32_t> forked_teams_;
  std::vector<size_t> open_sections_;  // in `ordered_sections`
};

}  // namespace tracewind::convert
