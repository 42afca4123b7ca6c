#include "capture/recorder/thread.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace tracewind::recorder {
namespace {

// A phase that is begun in a loop and never ended would otherwise nest without bound.
constexpr std::size_t kMaxPhaseDepth = 64;
constexpr std::size_t kMaxPhaseNameBytes = 1024;

}  // namespace

Thread::Thread(Part& part, std::uint32_t number)
    : part_(part),
      number_(number),
      spool_(part, number),
      callers_(part),
      stage_(window_.is_limited() ? Stage::Before : Stage::Inside) {}

// Whatever follows also ends a run of polls.
Reading Thread::end_computation() {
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
      mark("window closes");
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

std::size_t Thread::innermost_phases() const {
  const auto is_phase = [](const Scope& scope) { return scope.kind == Scope::Phase; };
  return std::find_if_not(scopes_.rbegin(), scopes_.rend(), is_phase) - scopes_.rbegin();
}

void Thread::begin_phase(const char* name) {
  if (innermost_phases() == kMaxPhaseDepth) {
    if (ignored_phases_++ == 0) part_.warn("phase_too_deep");
    return;
  }
  follow_window();
  const OTF2_RegionRef region = phase_region(name);
  scopes_.push_back({region, Scope::Phase});
  if (stage_ == Stage::Inside) write_boundary<Record::PhaseBegin>(end_computation(), region);
}

void Thread::end_phase() {
  const auto phase = std::find_if(scopes_.rbegin(), scopes_.rend(),
                                  [](const Scope& scope) { return scope.kind == Scope::Phase; });
  if (ignored_phases_ > 0) {
    --ignored_phases_;
  } else if (phase == scopes_.rend()) {
    part_.warn("phase_not_begun");
  } else if (phase != scopes_.rbegin()) {
    phase->kind = Scope::EndedPhase;
    part_.warn("phase_across_construct");
  } else {
    follow_window();
    scopes_.pop_back();
    if (stage_ == Stage::Inside) write_boundary<Record::PhaseEnd>(end_computation());
  }
}

void Thread::write_phase_end() {
  scopes_.pop_back();
  write_boundary<Record::PhaseEnd>(written_);
}

Reading Thread::end_wait() {
  write_polling();
  spool_.spill_if_nearly_full();
  return uses_cpu_clock() ? cpu_clock_.end_call() : Reading{wall_ns()};
}

void Thread::excuse_delay(bool was_slow) {
  if (spool_.spill_if_nearly_full() || was_slow) write_boundary<Record::Delay>(end_wait());
}

void Thread::begin_construct(OTF2_RegionRef region, Scope::Kind kind) {
  scopes_.push_back({region, kind});
  write_openmp<Record::ConstructBegin>(region);
}

void Thread::end_construct() {
  for (write_ended_phases(); innermost_phases() > 0; write_ended_phases()) {
    part_.warn("phase_across_construct");
    ++ignored_phases_;
    write_phase_end();
  }
  if (scopes_.empty()) return;
  scopes_.pop_back();
  write_openmp<Record::ConstructEnd>();
}

void Thread::write_ended_phases() {
  while (!scopes_.empty() && scopes_.back().kind == Scope::EndedPhase) write_phase_end();
}

void Thread::end_constructs_above(std::size_t depth) {
  while (scopes_.size() > depth) end_construct();
}

std::vector<Scope> Thread::take_scopes_above(std::size_t depth) {
  const auto first = scopes_.begin() + static_cast<std::ptrdiff_t>(std::min(depth, scopes_.size()));
  std::vector<Scope> taken(first, scopes_.end());
  scopes_.erase(first, scopes_.end());
  return taken;
}

void Thread::reopen(const std::vector<Scope>& scopes) {
  for (const Scope& scope : scopes) {
    scopes_.push_back(scope);
    write_openmp<Record::Reopen>(scope.region);
  }
}

// A call lies where it begins. Phases that are open at the window's end are ended by the encoder.
void Thread::follow_window() {
  if (window_.is_limited() && stage_ != Stage::After && !holds_stage_) enter_stage(window_.stage());
}

void Thread::enter_stage(Stage stage) {
  if (stage <= stage_) return;
  stage_ = stage;
  write_polling();
  window_.write_skipped(spool_);
  if (stage != Stage::Inside) return;
  Reading now = end_computation();
  now.asleep_ns = 0;
  for (const Scope& phase : scopes_) write_boundary<Record::PhaseBegin>(now, phase.region);
}

Stage Thread::current_stage() {
  follow_window();
  return stage_;
}

void Thread::hold_stage(Stage stage) {
  enter_stage(stage);
  holds_stage_ = true;
}

void Thread::open_window() {
  if (window_.open_by_call()) mark("window opens");
}

void Thread::close_window() {
  if (!window_.can_close_by_call()) return;
  mark("window closes");
  window_.close();
  follow_window();
}

void Thread::mark(const char* name) {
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
  if (innermost_phases() > 0) part_.warn("phase_not_ended");
}

}  // namespace tracewind::recorder
