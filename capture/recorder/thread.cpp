#include "capture/recorder/thread.hpp"

#include <cstring>
#include <utility>

#include "capture/recorder/call_site.hpp"

namespace tracewind::recorder {
namespace {

// A phase that is begun in a loop and never ended would otherwise nest without bound.
constexpr std::size_t kMaxPhaseDepth = 64;
constexpr std::size_t kMaxPhaseNameBytes = 1024;
// Bounds the memory of a thread that marks phases but does not call MPI.
constexpr std::size_t kMaxQueuedBoundaries = 4096;

}  // namespace

void Thread::end_computation() {
  latest_ = part_.clock() == Clock::Wall ? Reading{wall_ns()} : cpu_clock_.end_computation();
}

void Thread::enter_call(WrappedFunction& function, const void* return_address) {
  end_computation();
  call_ = function.region.load(std::memory_order_relaxed);
  if (call_ == OTF2_UNDEFINED_REGION) {
    call_ = part_.define_region(Entry("function").text("name", function.name).number("role", function.role));
    function.region = call_;
  }
  const auto [caller, is_new] = callers_.try_emplace(return_address);
  if (is_new) caller->second = part_.define_region(describe_call_site(return_address));
  events_.queue({Boundary::Enter, call_, latest_, caller->second});
}

void Thread::leave_call() {
  if (!in_call()) return;
  events_.write_queued();
  latest_ = part_.clock() == Clock::Wall ? Reading{wall_ns()} : cpu_clock_.end_call();
  events_.queue({Boundary::Leave, std::exchange(call_, OTF2_UNDEFINED_REGION), latest_});
}

void Thread::begin_phase(const char* name) {
  const std::lock_guard lock(phases_mutex_);
  if (open_phases_.size() == kMaxPhaseDepth) {
    if (ignored_phases_++ == 0) part_.warn("phase_too_deep");
    return;
  }
  if (name == nullptr || *name == '\0') name = "unnamed";
  const auto [phase, is_new] = phases_.try_emplace(std::string(name, strnlen(name, kMaxPhaseNameBytes)));
  if (is_new) phase->second = part_.define_region(Entry("phase").text("name", phase->first));
  open_phases_.push_back(phase->second);
  queue_phase(Boundary::Enter, phase->second);
}

void Thread::end_phase() {
  const std::lock_guard lock(phases_mutex_);
  if (ignored_phases_ > 0) {
    --ignored_phases_;
  } else if (!open_phases_.empty()) {
    queue_phase(Boundary::Leave, open_phases_.back());
    open_phases_.pop_back();
  } else {
    part_.warn("phase_not_begun");
  }
}

void Thread::queue_phase(Boundary::Kind kind, OTF2_RegionRef phase) {
  end_computation();
  events_.queue({kind, phase, latest_});
  if (events_.queued() >= kMaxQueuedBoundaries) events_.write_queued();
}

void Thread::close() {
  const std::lock_guard lock(phases_mutex_);
  const Reading end = {latest_.wall_ns, latest_.cpu_ns};
  if (in_call()) events_.queue({Boundary::Leave, std::exchange(call_, OTF2_UNDEFINED_REGION), end});
  if (!open_phases_.empty()) part_.warn("phase_not_ended");
  for (auto phase = open_phases_.rbegin(); phase != open_phases_.rend(); ++phase) {
    events_.queue({Boundary::Leave, *phase, end});
  }
  events_.close();
}

}  // namespace tracewind::recorder
