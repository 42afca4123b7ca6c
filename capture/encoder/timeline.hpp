// One location's OTF2 events as they are written: its clocks, and the regions that are open.
#pragma once

#include <otf2/otf2.h>

#include <cstdint>
#include <vector>

namespace tracewind::encoder {

// Tracewind's additions to OTF2. `archive/definitions.py` defines them in this order.
enum Attribute : std::uint8_t {
  CpuNs,
  AsleepNs,
  Caller,
  Bytes,
  Peer,
  SendMode,
  FileWait,
  Offset,
  Polls,
  FoldedNs,
  BriefWorkNs,
  Communicator,
  Tag,
  Series,
  TaskFlags
};
enum Parameter : std::uint8_t { BytesToPeer, FirstDependence };

class Timeline {
 public:
  Timeline(OTF2_EvtWriter* writer, bool has_cpu_clock) : writer_(writer), has_cpu_clock_(has_cpu_clock) {}
  Timeline(const Timeline&) = delete;
  Timeline& operator=(const Timeline&) = delete;
  ~Timeline() { OTF2_AttributeList_Delete(attributes_); }

  std::uint64_t first_ns() const { return first_ns_; }
  std::uint64_t now_ns() const { return now_ns_; }

  // These take effect with the next advance.
  void add_cpu_time(std::uint64_t cpu_ns, std::uint64_t asleep_ns);
  void add_spill(std::uint64_t duration_ns) { spill_ns_ += duration_ns; }
  // To the time of a record.
  void advance(std::uint64_t time_ns);
  // To a time before the next record, of which the thread has no reading. It has either computed or waited.
  void advance_unread(std::uint64_t time_ns, bool has_computed);
  // For a program that began before its first record.
  void start_at(std::uint64_t time_ns, std::uint64_t cpu_ns);
  // Shows the time spent on the spool as ending at `time_ns`.
  void write_spill(std::uint64_t time_ns);

  // Of the next event.
  OTF2_AttributeList* attributes() const { return attributes_; }
  void attach_cpu_time();

  template <class Write, class... Values>
  void write(Write event, Values... values) {
    event(writer_, attributes_, now_ns_, values...);  // an error ends the encoder, through libotf2's callback
  }

  std::size_t depth() const { return open_regions_.size(); }
  void write_enter(OTF2_RegionRef region) { write(OTF2_EvtWriter_Enter, open_regions_.emplace_back(region)); }
  void write_leave();
  // The same, with the CPU time.
  void enter(OTF2_RegionRef region);
  void leave();
  void leave_above(std::size_t depth);
  // An untied task takes its regions to another location, without an event.
  void forget_above(std::size_t depth);
  void reopen(OTF2_RegionRef region) { open_regions_.push_back(region); }

 private:
  OTF2_EvtWriter* writer_;
  bool has_cpu_clock_;
  OTF2_AttributeList* attributes_ = OTF2_AttributeList_New();
  std::vector<OTF2_RegionRef> open_regions_;
  std::uint64_t first_ns_ = 0;
  std::uint64_t now_ns_ = 0;
  std::uint64_t cpu_ns_ = 0;
  std::uint64_t next_cpu_ns_ = 0;
  std::uint64_t asleep_ns_ = 0;
  std::uint64_t next_asleep_ns_ = 0;
  std::uint64_t spill_ns_ = 0;
};

}  // namespace tracewind::encoder
