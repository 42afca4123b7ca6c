#include "capture/recorder/event_stream.hpp"

#include "capture/recorder/event_buffer.hpp"

namespace tracewind::recorder {
namespace {

constexpr OTF2_AttributeRef id_of(Attribute attribute) { return static_cast<OTF2_AttributeRef>(attribute); }

}  // namespace

EventStream::EventStream(Part& part, std::uint32_t thread) : part_(part), thread_(thread) {
  if (!part_.recording()) return;
  writer_ = OTF2_Archive_GetEvtWriter(part_.archive(), thread);
  if (writer_ == nullptr) part_.fail("libotf2 cannot start an event file");
}

void EventStream::write_queued() {
  if (queued_.empty()) return;
  if (first_ns_ == 0) first_ns_ = queued_.front().time.wall_ns;
  if (is_open()) {
    for (const Boundary& boundary : queued_) encode_boundary(boundary);
    encode_flush();
  }
  queued_.clear();
}

void EventStream::encode_boundary(const Boundary& boundary) {
  const Reading& time = boundary.time;
  if (part_.clock() != Clock::Wall) {
    OTF2_AttributeList_AddUint64(attributes_, id_of(Attribute::CpuNs), time.cpu_ns);
    if (time.asleep_ns > 0)
      OTF2_AttributeList_AddUint64(attributes_, id_of(Attribute::AsleepNs), time.asleep_ns);
  }
  if (boundary.caller != OTF2_UNDEFINED_REGION) {
    OTF2_AttributeList_AddRegionRef(attributes_, id_of(Attribute::Caller), boundary.caller);
  }
  encode(boundary.kind == Boundary::Enter ? OTF2_EvtWriter_Enter : OTF2_EvtWriter_Leave, time.wall_ns,
         boundary.region);
}

void EventStream::encode_flush() {
  const std::int64_t duration_ns = take_flush_ns();
  if (duration_ns > 0) encode(OTF2_EvtWriter_BufferFlush, latest_ns_, latest_ns_ + duration_ns);
}

void EventStream::attach(Attribute attribute, std::uint64_t value) {
  write_queued();
  if (is_open()) OTF2_AttributeList_AddUint64(attributes_, id_of(attribute), value);
}

void EventStream::attach(Attribute attribute, std::uint32_t value) {
  write_queued();
  if (is_open()) OTF2_AttributeList_AddUint32(attributes_, id_of(attribute), value);
}

void EventStream::close() {
  write_queued();
  if (!is_open()) return;
  std::uint64_t events = 0;
  part_.check(OTF2_EvtWriter_GetNumberOfEvents(writer_, &events));
  part_.check(close_event_writer(part_.archive(), writer_));
  writer_ = nullptr;
  part_.note(Entry("thread")
                 .number("number", thread_)
                 .number("events", static_cast<std::int64_t>(events))
                 .number("first_ns", first_ns_)
                 .number("last_ns", latest_ns_));
}

}  // namespace tracewind::recorder
