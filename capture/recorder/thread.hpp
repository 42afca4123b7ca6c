// A recorded thread, which is an OTF2 location: its clock, the call that it is in and its open scopes.
#pragma once

#include <otf2/otf2.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "capture/recorder/callers.hpp"
#include "capture/recorder/clock.hpp"
#include "capture/recorder/part.hpp"
#include "capture/recorder/polling.hpp"
#include "capture/recorder/spool.hpp"
#include "capture/recorder/time_window.hpp"

namespace tracewind::recorder {

// A function that the recorder wraps. Its region is defined when it is first called.
struct WrappedFunction {
  // A poll is folded into the polls around it, unless its handler calls `Thread::poll_succeeded`.
  // A last call closes the time window.
  enum Kind : std::uint8_t { Plain, Poll, Last };

  const char* name;
  OTF2_RegionRole role;
  Kind kind;
  std::atomic<OTF2_RegionRef> region = OTF2_UNDEFINED_REGION;
  std::atomic<bool> has_lost_traffic = false;
};

// A phase or an OpenMP construct that a thread is inside.
struct Scope {
  // A phase that is ended inside a construct stays open until that is over. A Wait is the runtime's time.
  enum Kind : std::uint8_t { Phase, EndedPhase, Work, Wait };

  OTF2_RegionRef region;
  Kind kind;
};

class Thread {
 public:
  Thread(Part& part, std::uint32_t number);

  std::uint32_t number() const { return number_; }

  bool in_call() const { return call_ != nullptr; }
  bool can_enter_call() const { return !in_call() && part_.active(); }
  const WrappedFunction& call() const { return *call_; }
  void enter_call(WrappedFunction& function, const Frame& frame);
  void leave_call();
  void poll_succeeded() {
    if (in_poll_) enter_successful_poll();
  }
  void allow_for_requests(int count) { polling_.allow_for_requests(count); }
  // Declares that the current call communicates in a way that the trace does not show.
  void lose_traffic();

  // Adds a record to the current call.
  template <Record kRecord, class... Values>
  void write(Values... values) {
    if (stage_ == Stage::Inside) {
      spool_.append<kRecord>(values...);
    } else if constexpr (order_fields(kRecord) > 0 || kRecord == Record::IrecvRequest) {
      write_outside_window(kRecord, {static_cast<std::uint64_t>(values)...});
    }
  }

  void begin_phase(const char* name);
  void end_phase();
  void open_window();
  void close_window();
  // An empty phase, so that the computation between here and the nearest event is in the trace.
  void mark(const char* name);

  // OpenMP's records have the time that was last set, which mostly is now.
  Reading read_clock() { return is_waiting() ? end_wait() : end_computation(); }
  Reading end_wait();
  void set_time(const Reading& time) { write_boundary<Record::Time>(time); }
  void set_time() { set_time(read_clock()); }
  // Keeps the recorder's slow work, since the time was set or due now, out of the computation.
  void excuse_delay(bool was_slow);

  template <Record kRecord, class... Values>
  void write_openmp(Values... values) {
    spool_.append<kRecord>(values...);
    spool_.commit();
  }

  std::size_t depth() const { return scopes_.size(); }
  bool is_waiting() const { return !scopes_.empty() && scopes_.back().kind == Scope::Wait; }
  void begin_construct(OTF2_RegionRef region, Scope::Kind kind);
  void end_construct();
  void write_ended_phases();
  void end_constructs_above(std::size_t depth);
  // The scopes of an untied task go with it from thread to thread, and stay open meanwhile.
  std::vector<Scope> take_scopes_above(std::size_t depth);
  void reopen(const std::vector<Scope>& scopes);

  // A window holds whole parallel regions: inside one, each member stays at the stage of its beginning.
  Stage current_stage();
  void hold_stage(Stage stage);
  void release_stage() { holds_stage_ = false; }

  // For the thread itself, after its last event.
  void close();
  // For any thread.
  void save() const { spool_.save(); }

 private:
  bool uses_cpu_clock() const { return part_.clock() != Clock::Wall; }
  void enter_any_call(const Frame& frame);
  void leave_any_call();
  Reading end_computation();
  OTF2_RegionRef call_region();

  void follow_window();
  void enter_stage(Stage stage);
  void write_outside_window(Record record, const Fields& fields);

  OTF2_RegionRef phase_region(const char* name);
  std::size_t innermost_phases() const;
  void write_phase_end();
  void write_polling(bool ends_by_success = false);
  void enter_successful_poll();
  template <Record kRecord, class... Values>
  void write_boundary(const Reading& time, Values... values) {
    if (uses_cpu_clock()) spool_.append<Record::Cpu>(advance(written_.cpu_ns, time.cpu_ns), time.asleep_ns);
    spool_.append<kRecord>(advance(written_.wall_ns, time.wall_ns), values...);
    spool_.commit();
  }

  // Moves `written_ns` up to `time_ns`, never back, and returns the step.
  static std::int64_t advance(std::int64_t& written_ns, std::int64_t time_ns) {
    const std::int64_t step_ns = std::max<std::int64_t>(time_ns - written_ns, 0);
    written_ns += step_ns;
    return step_ns;
  }

  Part& part_;
  TimeWindow& window_ = TimeWindow::get();
  std::uint32_t number_;
  Spool spool_;
  Callers callers_;
  CpuClock cpu_clock_;
  Polling polling_{cpu_clock_};
  Stage stage_;
  bool holds_stage_ = false;
  Reading written_;

  WrappedFunction* call_ = nullptr;
  // The usual state, which has a short way through each call: the wall clock, no window, and no polls.
  bool is_plain_ = false;
  // A poll's Enter is held back until its outcome is known.
  bool in_poll_ = false;
  Frame poll_frame_{};
  Reading poll_start_;

  std::unordered_map<std::string, OTF2_RegionRef> phases_;
  std::vector<Scope> scopes_;
  std::size_t ignored_phases_ = 0;
};

}  // namespace tracewind::recorder
