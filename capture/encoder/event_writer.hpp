// Turns one thread's calls and phases into the OTF2 events of its location.
#pragma once

#include <otf2/otf2.h>

#include <cstdint>
#include <vector>

#include "capture/encoder/spool_reader.hpp"
#include "capture/encoder/timeline.hpp"

namespace tracewind::encoder {

class EventWriter {
 public:
  explicit EventWriter(Timeline& timeline) : timeline_(timeline) {}

  // Takes every record of the thread, and writes all but OpenMP's.
  void add(const Item& item);

 private:
  void leave(std::uint64_t time_ns);
  void write_call_records(std::uint64_t leave_ns);
  void write_call_record(const Item& item);
  void write_message(const Item& item);
  void write_collective_request(const Item& item);
  void write_collective(const Item& item);
  void write_access(const Item& item);
  void write_synchronisation(const Item& item);

  template <class Write, class... Values>
  void write(Write event, Values... values) {
    timeline_.write(event, values...);
  }

  Timeline& timeline_;
  OTF2_AttributeList* attributes_ = timeline_.attributes();
  std::vector<Item> call_records_;                 // held until the call's end is known
  OTF2_RegionRef caller_ = OTF2_UNDEFINED_REGION;  // of the latest call
  std::uint64_t polls_ = 0;
  std::uint64_t folded_ns_ = 0;
  std::uint64_t brief_work_ns_ = 0;
  bool waited_for_file_ = false;
};

}  // namespace tracewind::encoder
