#include "capture/recorder/thread.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace tracewind::recorder {
namespace {

// A phase that is begun in a loop and never ended would otherwise nest without bound.
constexpr std::size_t kMaxPhaseDepth = 64;
constexpr std::size_t kMaxPhaseNameBytes = 1024;

// Moves `written_ns` up to `time_ns`, never back, and returns the step.
std::int64_t advance(std::int64_t& written_ns, std::int64_t time_ns) {
  const std::int64_t step_ns = std::max<std::int64_t>(time_ns - written_ns, 0);
  written_ns += step_ns;
  return step_ns;
}

}  // namespace

Thread::Thread(Part& part, std::uint32_t number)
    : part_(part),
      number_(number),
      spool_(part, number),
      callers_(part),
      stage_(window_.is_limited() ? Stage::Before : Stage::Inside) {}

template <Record kRecord, class... Values>
void Thread::write_boundary(const Reading& time, Values... values) {
  if (uses_cpu_clock()) spool_.append<Record::Cpu>(advance(written_.cpu_ns, time.cpu_ns), time.asleep_ns);
  spool_.append<kRecord>(advance(written_.wall_ns, time.wall_ns), values...);
  spool_.commit();
}

// Whatever follows also ends a run of polls.
inline Reading Thread::end_computation() {
  if (polling_.is_open()) {
    const bool follows_at_once = polling_.absorb_turn();
    write_polling();
    if (follows_at_once) return written_;
  }
  return uses_cpu_clock() ? cpu_clock_.end_computation() : Reading{wall_ns()};
}

void Thread::write_polling(bool ends_by_success) {
  if (!polling_.is_open()) return;
  const PollingSpan span = polling_.close(ends_by_success);
  write_boundary<Record::Enter>(span.start, span.region, span.caller);
  spool_.append<Record::Polls>(span.polls, span.folded_ns, span.brief_work_ns);
  write_boundary<Record::Leave>(span.end);
}

inline OTF2_RegionRef Thread::call_region() {
  if (call_->region.load(std::memory_order_relaxed) == OTF2_UNDEFINED_REGION) {
    call_->region =
        part_.define_region(Entry("function").text("name", call_->name).number("role", call_->role));
  }
  return call_->region.load(std::memory_order_relaxed);
}

[[gnu::noinline, gnu::flatten]] void Thread::enter_call(WrappedFunction& function, const Frame& frame) {
  call_ = &function;
  const OTF2_RegionRef region = function.region.load(std::memory_order_relaxed);
  if (!is_plain_ || function.kind != WrappedFunction::Plain || region == OTF2_UNDEFINED_REGION) {
    enter_any_call(frame);
    return;
  }
  const std::int64_t step_ns = advance(written_.wall_ns, wall_ns());
  spool_.append<Record::Enter>(step_ns, region, callers_.region_of(frame));
  spool_.commit();
}

[[gnu::noinline]] void Thread::enter_any_call(const Frame& frame) {
  const WrappedFunction& function = *call_;
  is_plain_ = false;
  if (window_.is_limited()) {
    if (function.kind == WrappedFunction::Last) {
      mark_window_edge("window closes");
      window_.close();
    }
    follow_window();
    if (stage_ != Stage::Inside) return;
  }
  if (function.kind == WrappedFunction::Poll) {
    in_poll_ = true;
    poll_frame_ = frame;
    if (!polling_.is_open()) polling_.allow_for_requests(0);
    poll_start_ = polling_.is_open() ? polling_.begin_poll() : end_computation();
  } else {
    const Reading start = end_computation();
    write_boundary<Record::Enter>(start, call_region(), callers_.region_of(frame));
  }
}

[[gnu::noinline]] void Thread::enter_successful_poll() {
  in_poll_ = false;
  write_polling(true);
  write_boundary<Record::Enter>(poll_start_, call_region(), callers_.region_of(poll_frame_));
}

[[gnu::noinline, gnu::flatten]] void Thread::leave_call() {
  if (!in_call()) return;
  if (is_plain_) {
    spool_.spill_if_nearly_full();
    spool_.append<Record::Leave>(advance(written_.wall_ns, wall_ns()));
    spool_.commit();
  } else {
    leave_any_call();
  }
  call_ = nullptr;
}

[[gnu::noinline]] void Thread::leave_any_call() {
  if (std::exchange(in_poll_, false)) {
    if (polling_.is_open()) {
      polling_.end_poll();
    } else {
      polling_.open(call_region(), callers_.region_of(poll_frame_), callers_.language_of(poll_frame_),
                    poll_start_, uses_cpu_clock());
    }
  } else if (stage_ == Stage::Inside) {
    spool_.spill_if_nearly_full();
    write_boundary<Record::Leave>(uses_cpu_clock() ? cpu_clock_.end_call() : Reading{wall_ns()});
    is_plain_ = !uses_cpu_clock() && !window_.is_limited();
  }
}

[[gnu::noinline]] void Thread::lose_traffic() {
  if (!call_->has_lost_traffic.exchange(true)) part_.note(Entry("unrecorded").text("name", call_->name));
}

OTF2_RegionRef Thread::phase_region(const char* name) {
  if (name == nullptr || *name == '\0') name = "unnamed";
  const auto [phase, is_new] = phases_.try_emplace(std::string(name, strnlen(name, kMaxPhaseNameBytes)));
  if (is_new) phase->second = part_.define_region(Entry("phase").text("name", phase->first));
  return phase->second;
}

void Thread::begin_phase(const char* name) {
  if (open_phases_.size() == kMaxPhaseDepth) {
    if (ignored_phases_++ == 0) part_.warn("phase_too_deep");
    return;
  }
  follow_window();
  open_phases_.push_back(phase_region(name));
  if (stage_ == Stage::Inside) write_boundary<Record::PhaseBegin>(end_computation(), open_phases_.back());
}

void Thread::end_phase() {
  if (ignored_phases_ > 0) {
    --ignored_phases_;
  } else if (!open_phases_.empty()) {
    follow_window();
    open_phases_.pop_back();
    if (stage_ == Stage::Inside) write_boundary<Record::PhaseEnd>(end_computation());
  } else {
    part_.warn("phase_not_begun");
  }
}

// A call lies where it begins. Phases that are open at the window's end are ended by the encoder.
void Thread::follow_window() {
  if (!window_.is_limited() || stage_ == Stage::After) return;
  const Stage stage = window_.stage();
  if (stage <= stage_) return;
  stage_ = stage;
  write_polling();
  window_.write_skipped(spool_);
  if (stage != Stage::Inside) return;
  Reading now = end_computation();
  now.asleep_ns = 0;
  for (const OTF2_RegionRef phase : open_phases_) write_boundary<Record::PhaseBegin>(now, phase);
}

void Thread::open_window() {
  if (window_.open_by_call()) mark_window_edge("window opens");
}

void Thread::close_window() {
  if (!window_.can_close_by_call()) return;
  mark_window_edge("window closes");
  window_.close();
  follow_window();
}

// An empty phase, so that the computation between the edge and the nearest call is in the trace.
void Thread::mark_window_edge(const char* name) {
  follow_window();
  if (stage_ != Stage::Inside) return;
  write_boundary<Record::PhaseBegin>(end_computation(), phase_region(name));
  write_boundary<Record::PhaseEnd>(written_);
}

[[gnu::noinline]] void Thread::write_outside_window(Record record, const Fields& fields) {
  if (stage_ == Stage::Before) {
    if (order_fields(record) > 0) window_.skip(spool_, record, fields);
  } else if (record == Record::IrecvRequest) {
    window_.note_late_request(fields[0]);
  } else if (record == Record::Irecv && !window_.is_late(fields[4])) {
    spool_.append<Record::LateIrecv>(fields[0], fields[1], fields[2], fields[3], fields[4]);
    spool_.commit();
  }
}

void Thread::close() {
  leave_call();
  write_polling();
  if (!open_phases_.empty()) part_.warn("phase_not_ended");
}

}  // namespace tracewind::recorder
