// A recorded thread, which is an OTF2 location: its clock, the call that it is in and its open phases.
#pragma once

#include <otf2/otf2.h>

#include <cstdint>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "capture/recorder/clock.hpp"
#include "capture/recorder/event_stream.hpp"
#include "capture/recorder/part.hpp"

namespace tracewind::recorder {

// A function that the recorder wraps. Its region is defined when it is first called.
struct WrappedFunction {
  const char* name;
  OTF2_RegionRole role;
  std::atomic<OTF2_RegionRef> region = OTF2_UNDEFINED_REGION;
};

class Thread {
 public:
  Thread(Part& part, std::uint32_t number) : part_(part), number_(number), events_(part, number) {}

  std::uint32_t number() const { return number_; }
  EventStream& events() { return events_; }

  bool in_call() const { return call_ != OTF2_UNDEFINED_REGION; }
  std::int64_t call_start_ns() const { return latest_.wall_ns; }
  void enter_call(WrappedFunction& function, const void* return_address);
  void leave_call();

  void begin_phase(const char* name);
  void end_phase();

  // Leaves whatever is still open, at the time of the last event, and completes the file. Any thread may call
  // it.
  void close();

 private:
  void end_computation();
  void queue_phase(Boundary::Kind kind, OTF2_RegionRef phase);

  Part& part_;
  std::uint32_t number_;
  EventStream events_;
  CpuClock cpu_clock_;
  Reading latest_;
  OTF2_RegionRef call_ = OTF2_UNDEFINED_REGION;
  std::unordered_map<const void*, OTF2_RegionRef> callers_;

  // MPI forbids calls during MPI_Finalize, so only phases can race with close().
  std::mutex phases_mutex_;
  std::unordered_map<std::string, OTF2_RegionRef> phases_;
  std::vector<OTF2_RegionRef> open_phases_;
  std::size_t ignored_phases_ = 0;
};

}  // namespace tracewind::recorder
