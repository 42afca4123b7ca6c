// One thread's OTF2 event file.
//
// An Enter or Leave is only queued when it happens, and is written during the thread's next MPI call.
// Encoding and flushing thus fall inside the calls, and never count as the program's computation.
#pragma once

#include <otf2/otf2.h>

#include <cstdint>
#include <vector>

#include "capture/recorder/clock.hpp"
#include "capture/recorder/part.hpp"

namespace tracewind::recorder {

// Tracewind's additions to OTF2. `archive/definitions.py` defines them in this order.
enum class Attribute : std::uint8_t { CpuNs, AsleepNs, Caller, Bytes, Peer };
constexpr OTF2_ParameterRef kBytesToPeer = 0;

struct Boundary {
  enum Kind : std::uint8_t { Enter, Leave };

  Kind kind;
  OTF2_RegionRef region;
  Reading time;
  OTF2_RegionRef caller = OTF2_UNDEFINED_REGION;
};

class EventStream {
 public:
  EventStream(Part& part, std::uint32_t thread);
  EventStream(const EventStream&) = delete;
  EventStream& operator=(const EventStream&) = delete;
  ~EventStream() { OTF2_AttributeList_Delete(attributes_); }

  void queue(const Boundary& boundary) { queued_.push_back(boundary); }
  std::size_t queued() const { return queued_.size(); }
  void write_queued();

  // Adds an attribute to the next event that is written.
  void attach(Attribute attribute, std::uint64_t value);
  void attach(Attribute attribute, std::uint32_t value);

  // Writes an event with one of the OTF2_EvtWriter functions.
  template <class Record, class... Fields>
  void write(Record record, std::int64_t time_ns, Fields... fields) {
    write_queued();
    encode(record, time_ns, fields...);
    encode_flush();
  }

  // Completes the file. Later events are dropped.
  void close();

 private:
  bool is_open() const { return writer_ != nullptr && part_.recording(); }

  template <class Record, class... Fields>
  void encode(Record record, std::int64_t time_ns, Fields... fields) {
    if (!is_open()) return;
    part_.check(record(writer_, attributes_, time_ns, fields...));
    latest_ns_ = time_ns;
  }

  void encode_boundary(const Boundary& boundary);
  void encode_flush();

  Part& part_;
  std::uint32_t thread_;
  OTF2_EvtWriter* writer_ = nullptr;
  OTF2_AttributeList* attributes_ = OTF2_AttributeList_New();
  std::vector<Boundary> queued_;
  std::int64_t first_ns_ = 0;
  std::int64_t latest_ns_ = 0;
};

}  // namespace tracewind::recorder
