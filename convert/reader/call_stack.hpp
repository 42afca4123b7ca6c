// Turns one location's Enter and Leave events into spans, and totals the stretches of time between them.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "convert/reader/call_paths.hpp"
#include "convert/reader/tables.hpp"

namespace tracewind::convert {

struct Instant {
  int64_t wall_ns = kNone;
  int64_t cpu_ns = kNone;
  int64_t asleep_ns = 0;  // since the location's last Enter or Leave
};

struct Call {
  OTF2_RegionRef region;
  int64_t location;
  int64_t span;
  int32_t path;
  Instant start;
  bool has_records = false;
  bool waits_for_file = false;
};

// Totals over all locations.
struct FailedPolls {
  int64_t count = 0;
  int64_t wall_ns = 0;
  int64_t folded_ns = 0;      // the part of that which lay between polls, and may have been work
  int64_t brief_work_ns = 0;  // time between polls that counts as work, and may have been waiting
};

// From the exit from MPI_Init to the entry to MPI_Finalize, or as much of the thread as there is.
struct TimedPart {
  int64_t from_ns = kNone;
  int64_t until_ns = INT64_MAX;
};

class CallStack {
 public:
  // `position` counts Enters and Leaves through all locations.
  CallStack(int64_t location, CallPaths& paths, Tables& tables, int64_t& position, FailedPolls& failed_polls)
      : location_(location),
        paths_(paths),
        tables_(tables),
        position_(position),
        failed_polls_(failed_polls) {}

  void enter(OTF2_RegionRef region, OTF2_RegionRef caller, const Instant& now) {
    enter_path(paths_.child(empty() ? kNone : top().path, region, caller), now);
  }
  void enter_path(int32_t path, const Instant& now);
  void leave(const Instant& now);
  void finish();

  // Makes this a worker's stack: its time counts while the main thread's does, before and after its events
  // too.
  void follow(const TimedPart& main) { followed_ = main; }
  const TimedPart& timed_part() const { return timed_; }

  bool empty() const { return calls_.empty(); }
  Call& top() { return calls_.back(); }
  size_t depth() const { return calls_.size(); }
  bool holds(OTF2_RegionRef region, size_t innermost_calls) const;
  const Region& region_of(const Call& call) const { return *paths_[call.path].region; }
  bool in_mpi_call() { return !empty() && region_of(top()).is_mpi; }
  const Instant& latest() const { return latest_; }
  int64_t latest_span() const { return latest_span_; }

 private:
  void release_failed_poll(bool polled_a_file);
  StretchRow& stretch(int32_t path, bool entering);
  void end_stretch(int32_t path, bool entering, const Instant& now);

  int64_t location_;
  CallPaths& paths_;
  Tables& tables_;
  int64_t& position_;
  FailedPolls& failed_polls_;
  std::vector<Call> calls_;
  Instant latest_;
  int64_t latest_span_ = kNone;
  int32_t latest_path_ = kNone;  // that was left
  TimedPart timed_;
  std::optional<TimedPart> followed_;
  std::unordered_map<int64_t, StretchRow> stretches_;
  bool finalized_ = false;
  // The last call, if it was a failed poll. Only the next call tells whether it polled a file.
  std::optional<SpanRow> failed_poll_;
};

}  // namespace tracewind::convert
