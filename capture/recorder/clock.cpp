#include "capture/recorder/clock.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

namespace tracewind::recorder {
namespace {

// Asking the kernel why takes a few microseconds, so shorter absences are left to add up.
constexpr std::int64_t kNotableAbsenceNs = 100'000;
// Threads would slow one another if each reading went to the totals.
constexpr std::int64_t kCountedAtOnceNs = 1'000'000;

std::int64_t thread_cpu_ns() { return read_ns(CLOCK_THREAD_CPUTIME_ID); }

Reading read_wall_then_cpu() { return {wall_ns(), thread_cpu_ns()}; }

}  // namespace

CpuClock::~CpuClock() {
  if (schedstat_ >= 0) close(schedstat_);
}

Reading CpuClock::end_computation() {
  Reading reading;
  reading.cpu_ns = thread_cpu_ns();
  reading.wall_ns = wall_ns();
  if (!started_) {
    start();
  } else if (was_off_core(reading)) {
    reading.asleep_ns = take_asleep_ns();
    computation_totals.asleep_ns += reading.asleep_ns;
  }
  count_on_core(reading.cpu_ns);
  return reading;
}

Reading CpuClock::end_call() {
  if (!started_) start();
  const Reading reading = read_wall_then_cpu();
  latest_cpu_ns_ = reading.cpu_ns;
  if (!was_off_core(reading)) return reading;
  explained_ = read_absence();
  return read_wall_then_cpu();
}

void CpuClock::start() {
  started_ = true;
  schedstat_ = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
  explained_ = read_absence();
}

void CpuClock::count_on_core(std::int64_t cpu_ns) {
  uncounted_ns_ += cpu_ns - std::exchange(latest_cpu_ns_, cpu_ns);
  if (uncounted_ns_ >= kCountedAtOnceNs) computation_totals.on_core_ns += std::exchange(uncounted_ns_, 0);
}

bool CpuClock::was_off_core(const Reading& reading) const {
  return reading.wall_ns - reading.cpu_ns - explained_.off_core_ns > kNotableAbsenceNs;
}

std::int64_t CpuClock::take_asleep_ns() {
  const Absence now = read_absence();
  const Absence before = std::exchange(explained_, now);
  computation_totals.queued_ns += now.queued_ns - before.queued_ns;
  // Without a voluntary switch, unexplained time was taken by a hypervisor.
  if (now.sleeps == before.sleeps) return 0;
  // Without scheduler statistics, queueing cannot be told from sleep.
  if (now.queued_ns == before.queued_ns && now.preemptions != before.preemptions) return 0;
  return std::max<std::int64_t>(0,
                                (now.off_core_ns - before.off_core_ns) - (now.queued_ns - before.queued_ns));
}

CpuClock::Absence CpuClock::read_absence() const {
  // The thread can lose its core between these readings; they belong together once the queueing stands still.
  for (std::int64_t queued_ns = read_queued_ns();;) {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    const Reading reading = read_wall_then_cpu();
    const std::int64_t earlier_ns = std::exchange(queued_ns, read_queued_ns());
    if (queued_ns == earlier_ns) {
      return {reading.wall_ns - reading.cpu_ns, queued_ns, usage.ru_nvcsw, usage.ru_nivcsw};
    }
  }
}

// The second field of schedstat is the time spent runnable but without a core.
std::int64_t CpuClock::read_queued_ns() const {
  std::array<char, 96> text{};
  if (pread(schedstat_, text.data(), text.size() - 1, 0) <= 0) return 0;
  char* second_field = nullptr;
  std::strtoll(text.data(), &second_field, 10);
  return std::strtoll(second_field, nullptr, 10);
}

}  // namespace tracewind::recorder
