#include "capture/recorder/polling.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace tracewind::recorder {
namespace {

// The longest turn of a loop that only waits, in bare turns. C has room for a look at the time. The others
// are several times what Open MPI's Fortran binding and mpi4py take.
constexpr std::int64_t longest_turn(Language language, std::int64_t requests) {
  if (language == Language::C) return 6;
  return (language == Language::Binding ? 10 : 80) + requests;
}

// The speed of a core changes, and so does the cost of the wall clock once it is calibrated.
constexpr std::int64_t kMeasurementLifeNs = 10'000'000;
// After this many turns in a row, the loop is taken to do nothing but wait.
constexpr std::uint64_t kSpinningTurns = 16;
// Interrupts are short, and take a small share of the time. Longer or more frequent gaps are work.
constexpr std::int64_t kLongestInterruptNs = 100'000;
constexpr std::int64_t kSpunPerInterrupted = 16;
// No thread loses its core and gets it back in less.
constexpr std::int64_t kShortestAbsenceNs = 1'000;
// A loop that yields, or looks at a flag under a lock, may take this long for a turn.
constexpr std::int64_t kBriefWorkNs = 5'000;

}  // namespace

// The median gap in a loop of polls that make no call.
[[gnu::noinline]] void Polling::measure_bare_turn() {
  CpuClock unused;
  Polling loop(unused);
  loop.bare_turn_ns_ = INT32_MAX;  // so that every gap is a turn
  loop.next_measurement_ns_ = INT64_MAX;
  std::array<std::int64_t, 31> gaps_ns{};
  for (std::int64_t& gap_ns : gaps_ns) {
    loop.turns_ = 0;
    loop.end_poll();
    const std::int64_t left_ns = loop.span_.end.wall_ns;
    gap_ns = loop.begin_poll().wall_ns - left_ns;
  }
  constexpr std::size_t kMiddle = gaps_ns.size() / 2;
  std::nth_element(gaps_ns.begin(), gaps_ns.begin() + kMiddle, gaps_ns.end());
  bare_turn_ns_ = std::max<std::int64_t>(gaps_ns[kMiddle], 1);
  next_measurement_ns_ = wall_ns() + kMeasurementLifeNs;
}

void Polling::open(OTF2_RegionRef region, OTF2_RegionRef caller, Language language, const Reading& start,
                   bool uses_cpu_clock) {
  if (start.wall_ns >= next_measurement_ns_) measure_bare_turn();
  language_ = language;
  uses_cpu_clock_ = uses_cpu_clock;
  turns_ = 0;
  spun_ns_ = 0;
  span_ = {region, caller, start, uses_cpu_clock ? cpu_clock_.end_call() : Reading{wall_ns()}, 1};
}

bool Polling::is_turn(std::int64_t gap_ns) const {
  return gap_ns <= longest_turn(language_, requests_) * bare_turn_ns_;
}

bool Polling::is_spinning() const { return turns_ >= kSpinningTurns; }

Reading Polling::on_core_until(std::int64_t now_ns) const {
  return {now_ns, span_.end.cpu_ns + (now_ns - span_.end.wall_ns)};
}

bool Polling::absorb_turn() {
  const std::int64_t now_ns = wall_ns();
  if (!is_turn(now_ns - span_.end.wall_ns)) return false;
  span_.end = on_core_until(now_ns);
  return true;
}

[[gnu::noinline]] Reading Polling::begin_poll() {
  const std::int64_t now_ns = ordered_wall_ns();
  const std::int64_t gap_ns = now_ns - span_.end.wall_ns;
  if (is_turn(gap_ns)) {
    span_.end = on_core_until(now_ns);
    span_.folded_ns += gap_ns - bare_turn_ns_;
    spun_ns_ += gap_ns;
    // Under the wall clock, CPU time is followed only from here on.
    if (++turns_ == kSpinningTurns && !uses_cpu_clock_) span_.end = cpu_clock_.end_call();
  } else {
    judge_long_gap(now_ns);
  }
  return span_.end;
}

void Polling::judge_long_gap(std::int64_t now_ns) {
  const bool asks_kernel = follows_cpu_time() && now_ns - span_.end.wall_ns >= kShortestAbsenceNs;
  const Reading now = asks_kernel ? cpu_clock_.end_computation() : on_core_until(now_ns);
  const std::int64_t gap_ns = std::max<std::int64_t>(now.wall_ns - span_.end.wall_ns - bare_turn_ns_, 0);
  const std::int64_t cpu_ns =
      std::clamp<std::int64_t>(now.cpu_ns - span_.end.cpu_ns - bare_turn_ns_, 0, gap_ns);
  // A loop that only waits has not computed while it was queued for a core.
  const std::int64_t work_ns = is_spinning() ? std::min(gap_ns, cpu_ns + now.asleep_ns) : gap_ns;
  span_.end = {now.wall_ns, now.cpu_ns};

  spun_ns_ = std::min(spun_ns_, kLongestInterruptNs * kSpunPerInterrupted) - (work_ns * kSpunPerInterrupted);
  if (spun_ns_ >= 0) {
    span_.folded_ns += work_ns;
    return;
  }
  span_.start.wall_ns += work_ns;
  span_.start.cpu_ns += cpu_ns;
  span_.start.asleep_ns += now.asleep_ns;
  if (work_ns < kBriefWorkNs) span_.brief_work_ns += work_ns;
  turns_ = 0;
  spun_ns_ = 0;
}

[[gnu::noinline]] void Polling::end_poll() {
  ++span_.polls;
  if (span_.end.wall_ns >= next_measurement_ns_) measure_bare_turn();
  const std::int64_t now_ns = ordered_wall_ns();
  const std::int64_t poll_ns = now_ns - span_.end.wall_ns;
  if (turns_ > 0) spun_ns_ += poll_ns;
  const bool asks_kernel = poll_ns >= kShortestAbsenceNs && follows_cpu_time();
  span_.end = asks_kernel ? cpu_clock_.end_call() : on_core_until(now_ns);
}

PollingSpan Polling::close(bool by_success) {
  span_.folded_ns = std::max<std::int64_t>(span_.folded_ns, 0);
  // A loop that ends before what it polls for has happened was not waiting for it.
  if (!by_success) span_.brief_work_ns = 0;
  return std::exchange(span_, {});
}

}  // namespace tracewind::recorder
