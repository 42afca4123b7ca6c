// A recorded thread, which is an OTF2 location: its clock, the call that it is in and its open phases.
#pragma once

#include <otf2/otf2.h>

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
  void mark_window_edge(const char* name);
  void write_outside_window(Record record, const Fields& fields);

  OTF2_RegionRef phase_region(const char* name);
  void write_polling(bool ends_by_success = false);
  void enter_successful_poll();
  template <Record kRecord, class... Values>
  void write_boundary(const Reading& time, Values... values);

  Part& part_;
  TimeWindow& window_ = TimeWindow::get();
  std::uint32_t number_;
  Spool spool_;
  Callers callers_;
  CpuClock cpu_clock_;
  Polling polling_{cpu_clock_};
  Stage stage_;
  Reading written_;

  WrappedFunction* call_ = nullptr;
  // The usual state, which has a short way through each call: the wall clock, no window, and no polls.
  bool is_plain_ = false;
  // A poll's Enter is held back until its outcome is known.
  bool in_poll_ = false;
  Frame poll_frame_{};
  Reading poll_start_;

  std::unordered_map<std::string, OTF2_RegionRef> phases_;
  std::vector<OTF2_RegionRef> open_phases_;
  std::size_t ignored_phases_ = 0;
};

}  // namespace tracewind::recorder
