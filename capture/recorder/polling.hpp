// Folds a run of polls that found nothing into one span.
//
// The program's work between polls is kept: the span begins later by that much. A gap is work if it clearly
// exceeds a bare turn of the loop, which is measured in the process, and if no interrupt explains it.
// Reading CPU time takes a system call, so a tight loop reads only wall time.
#pragma once

#include <otf2/otf2.h>

#include <cstdint>

#include "capture/recorder/callers.hpp"
#include "capture/recorder/clock.hpp"

namespace tracewind::recorder {

struct PollingSpan {
  OTF2_RegionRef region = OTF2_UNDEFINED_REGION;
  OTF2_RegionRef caller = OTF2_UNDEFINED_REGION;
  Reading start;
  Reading end;
  std::uint64_t polls = 0;
  // What may have been misjudged.
  std::int64_t folded_ns = 0;      // taken for waiting, beyond the bare turns
  std::int64_t brief_work_ns = 0;  // taken for work, in pieces that a slow waiting loop could also make
};

class Polling {
 public:
  explicit Polling(CpuClock& cpu_clock) : cpu_clock_(cpu_clock) {}

  bool is_open() const { return span_.polls > 0; }
  void open(OTF2_RegionRef region, OTF2_RegionRef caller, Language language, const Reading& start,
            bool uses_cpu_clock);
  // A binding translates each request of a poll, in the gaps around it.
  void allow_for_requests(int count) { requests_ = count; }

  // Extends the span over the gap since the last poll, and returns the time at which the next one begins.
  Reading begin_poll();
  // Extends the span over a poll that has failed.
  void end_poll();
  // Extends the span up to now, if that is no longer than a turn of the loop.
  bool absorb_turn();

  PollingSpan close(bool by_success);

 private:
  void measure_bare_turn();

  bool is_turn(std::int64_t gap_ns) const;
  bool is_spinning() const;
  bool follows_cpu_time() const { return uses_cpu_clock_ || is_spinning(); }
  Reading on_core_until(std::int64_t now_ns) const;
  void judge_long_gap(std::int64_t now_ns);

  CpuClock& cpu_clock_;
  PollingSpan span_;
  bool uses_cpu_clock_ = false;

  Language language_ = Language::C;
  int requests_ = 0;
  std::int64_t bare_turn_ns_ = 0;
  std::int64_t next_measurement_ns_ = 0;

  // Since the last piece of work.
  std::uint64_t turns_ = 0;
  std::int64_t spun_ns_ = 0;  // less what has been spent on excusing interrupts
};

}  // namespace tracewind::recorder
