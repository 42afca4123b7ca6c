// Turns one thread's OpenMP records into the events that Score-P writes for them.
#pragma once

#include <cstdint>
#include <vector>

#include "capture/encoder/parallel_regions.hpp"
#include "capture/encoder/spool_reader.hpp"
#include "capture/encoder/timeline.hpp"

namespace tracewind::encoder {

class OpenMpWriter {
 public:
  // The teams take the rank's communicator ids from `first_team` on.
  OpenMpWriter(Timeline& timeline, const ParallelRegions& regions, OTF2_CommRef first_team)
      : timeline_(timeline), regions_(regions), first_team_(first_team) {}

  // Takes every record of the thread, and writes those that are OpenMP's.
  void add(const Item& item);
  // Ends the teams that the thread is still in. In a truncated run, only those that did end.
  void finish(bool is_truncated);

 private:
  struct Running {
    std::uint64_t creator;
    std::uint64_t generation;
    std::size_t depth;  // of the regions beneath it
  };

  // The thread's part in a team. Its implicit task is the first that runs.
  struct Seat {
    std::uint64_t region;
    std::uint64_t member;
    std::vector<Running> running;
  };

  void write_record(const Item& item);
  Seat& seat();
  OTF2_CommRef team();
  bool is_serial_team();
  void join();
  void end_team();
  void end_team_late();
  void end_creation();
  bool has_ended_earlier(std::uint64_t time_ns);
  void end_task();
  void resume_beneath();
  void write_switch();
  template <class Write>
  void write_task(Write event, std::uint64_t creator, std::uint64_t generation);
  template <class Write, class... Values>
  void write_timed(Write event, Values... values);

  Timeline& timeline_;
  const ParallelRegions& regions_;
  OTF2_CommRef first_team_;
  std::vector<Seat> seats_;
  bool is_creating_ = false;
};

}  // namespace tracewind::encoder
