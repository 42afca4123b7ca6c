#include "capture/recorder/polling.hpp"

#include <algorithm>
#include <utility>

namespace tracewind::recorder {
namespace {

constexpr std::int64_t kLoopNs = 1'000;
// After this many short gaps in a row, the loop is taken to do nothing but wait.
constexpr std::uint64_t kSpinningGaps = 16;

}  // namespace

void Polling::open(OTF2_RegionRef region, OTF2_RegionRef caller, const Reading& start, bool uses_cpu_clock) {
  uses_cpu_clock_ = uses_cpu_clock;
  short_gaps_ = 0;
  span_ = {region, caller, start, uses_cpu_clock ? cpu_clock_.end_call() : Reading{wall_ns()}, 1};
}

bool Polling::is_spinning() const { return short_gaps_ >= kSpinningGaps; }

void Polling::advance_on_core(std::int64_t now_ns) {
  span_.end = {now_ns, span_.end.cpu_ns + (now_ns - span_.end.wall_ns)};
}

bool Polling::absorb_short_gap() {
  const std::int64_t now_ns = wall_ns();
  if (now_ns - span_.end.wall_ns >= kLoopNs) return false;
  advance_on_core(now_ns);
  return true;
}

Reading Polling::begin_poll() {
  if (absorb_short_gap()) {
    // Under the wall clock, CPU time is followed only from here on.
    if (++short_gaps_ == kSpinningGaps && !uses_cpu_clock_) span_.end = cpu_clock_.end_call();
  } else {
    keep_as_work(wall_ns());
    short_gaps_ = 0;
  }
  return span_.end;
}

void Polling::keep_as_work(std::int64_t now_ns) {
  const Reading now = uses_cpu_clock_ || is_spinning() ? cpu_clock_.end_computation() : Reading{now_ns};
  const std::int64_t gap_ns = std::max<std::int64_t>(now.wall_ns - span_.end.wall_ns, 0);
  const std::int64_t cpu_ns = std::clamp<std::int64_t>(now.cpu_ns - span_.end.cpu_ns, 0, gap_ns);
  // A loop that only waits has not computed while it was queued for a core.
  span_.start.wall_ns += is_spinning() ? std::min(gap_ns, cpu_ns + now.asleep_ns) : gap_ns;
  span_.start.cpu_ns += cpu_ns;
  span_.start.asleep_ns += now.asleep_ns;
  span_.end = {now.wall_ns, now.cpu_ns};
}

void Polling::end_poll() {
  ++span_.polls;
  const std::int64_t now_ns = wall_ns();
  if (now_ns - span_.end.wall_ns >= kLoopNs && (uses_cpu_clock_ || is_spinning())) {
    span_.end = cpu_clock_.end_call();
  } else {
    advance_on_core(now_ns);
  }
}

PollingSpan Polling::close() { return std::exchange(span_, {}); }

}  // namespace tracewind::recorder
