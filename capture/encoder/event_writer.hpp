// Turns one thread's records into the OTF2 events of its location.
#pragma once

#include <otf2/otf2.h>

#include <cstdint>
#include <vector>

#include "capture/encoder/spool_reader.hpp"

namespace tracewind::encoder {

class EventWriter {
 public:
  EventWriter(OTF2_EvtWriter* writer, bool has_cpu_clock) : writer_(writer), has_cpu_clock_(has_cpu_clock) {}
  EventWriter(const EventWriter&) = delete;
  EventWriter& operator=(const EventWriter&) = delete;
  ~EventWriter() { OTF2_AttributeList_Delete(attributes_); }

  void add(const Item& item);
  // At the time of the last event.
  void leave_open_regions();

  std::uint64_t first_ns() const { return first_ns_; }
  std::uint64_t last_ns() const { return now_ns_; }

 private:
  void enter(std::uint64_t time_ns, OTF2_RegionRef region);
  void leave(std::uint64_t time_ns);
  void write_leave();
  void attach_cpu_time();
  void write_call_records(std::uint64_t leave_ns);
  void write_call_record(const Item& item);
  void write_message(const Item& item);
  void write_collective_request(const Item& item);
  void write_collective(const Item& item);
  void write_access(const Item& item);
  void write_synchronisation(const Item& item);

  template <class Write, class... Values>
  void write(Write event, Values... values) {
    event(writer_, attributes_, now_ns_, values...);  // an error ends the encoder, through libotf2's callback
  }

  OTF2_EvtWriter* writer_;
  bool has_cpu_clock_;
  OTF2_AttributeList* attributes_ = OTF2_AttributeList_New();
  std::vector<OTF2_RegionRef> open_regions_;
  std::vector<Item> call_records_;                 // held until the call's end is known
  OTF2_RegionRef caller_ = OTF2_UNDEFINED_REGION;  // of the latest call
  std::uint64_t first_ns_ = 0;
  std::uint64_t now_ns_ = 0;
  std::uint64_t cpu_ns_ = 0;
  std::uint64_t asleep_ns_ = 0;
  std::uint64_t spill_ns_ = 0;
  std::uint64_t polls_ = 0;
  std::uint64_t folded_ns_ = 0;
  std::uint64_t brief_work_ns_ = 0;
  bool waited_for_file_ = false;
};

}  // namespace tracewind::encoder
