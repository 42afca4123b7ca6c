// Folds a run of polls that found nothing into one span.
//
// The program's work between polls is kept: the span begins later by that much. Reading CPU time takes a
// system call, so a tight loop reads only wall time. Whatever takes less than kLoopNs was spent on a core.
#pragma once

#include <otf2/otf2.h>

#include <cstdint>

#include "capture/recorder/clock.hpp"

namespace tracewind::recorder {

struct PollingSpan {
  OTF2_RegionRef region = OTF2_UNDEFINED_REGION;
  OTF2_RegionRef caller = OTF2_UNDEFINED_REGION;
  Reading start;
  Reading end;
  std::uint64_t polls = 0;
};

class Polling {
 public:
  explicit Polling(CpuClock& cpu_clock) : cpu_clock_(cpu_clock) {}

  bool is_open() const { return span_.polls > 0; }
  void open(OTF2_RegionRef region, OTF2_RegionRef caller, const Reading& start, bool uses_cpu_clock);

  // Extends the span over the gap since the last poll, and returns the time at which the next one begins.
  Reading begin_poll();
  // Extends the span over a poll that has failed.
  void end_poll();
  // Extends the span up to now, if that is no longer than a turn of the loop.
  bool absorb_short_gap();

  PollingSpan close();

 private:
  bool is_spinning() const;
  void advance_on_core(std::int64_t now_ns);
  void keep_as_work(std::int64_t now_ns);

  CpuClock& cpu_clock_;
  PollingSpan span_;
  bool uses_cpu_clock_ = false;
  std::uint64_t short_gaps_ = 0;  // in a row
};

}  // namespace tracewind::recorder
