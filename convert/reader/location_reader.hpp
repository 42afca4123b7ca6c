// Gives meaning to the events of one location. Its handlers take the arguments of libotf2's callbacks.
#pragma once

#include <cstdint>
#include <exception>

#include "convert/reader/call_stack.hpp"
#include "convert/reader/conversion.hpp"

namespace tracewind::convert {

class LocationReader {
 public:
  LocationReader(Conversion& conversion, const Location& location);

  // Comes before each handler.
  void advance(OTF2_TimeStamp ticks, const OTF2_AttributeList* attributes);
  void finish();

  void enter(OTF2_RegionRef region);
  void leave(OTF2_RegionRef region);
  void send(uint32_t receiver, OTF2_CommRef comm, uint32_t tag, uint64_t bytes);
  void start_send(uint32_t receiver, OTF2_CommRef comm, uint32_t tag, uint64_t bytes, uint64_t request);
  void complete_send(uint64_t request);
  void receive(uint32_t sender, OTF2_CommRef comm, uint32_t tag, uint64_t bytes);
  void start_receive(uint64_t request);
  void complete_receive(uint32_t sender, OTF2_CommRef comm, uint32_t tag, uint64_t bytes, uint64_t request);
  void cancel(uint64_t request);
  void collective(OTF2_CollectiveOp op, OTF2_CommRef comm, uint32_t root, uint64_t sent, uint64_t received);
  void start_collective(uint64_t request);
  void complete_collective(OTF2_CollectiveOp op, OTF2_CommRef comm, uint32_t root, uint64_t sent,
                           uint64_t received, uint64_t request);
  void parameter(OTF2_ParameterRef parameter, uint64_t value);
  void switch_recording(OTF2_MeasurementMode mode);
  void skip(const char* record);

  // An exception cannot pass through libotf2, so it waits here.
  std::exception_ptr failure;

 private:
  template <class Action>
  void in_call(Action action);
  void leave_top(const Instant& now);
  Instant instant() const;
  int64_t attribute(OTF2_AttributeRef id, int64_t otherwise) const;
  const Communicator* communicator(OTF2_CommRef comm);
  MessageRow message(uint32_t peer, OTF2_CommRef comm, uint32_t tag, uint64_t bytes);
  CollectiveRow collective_part(OTF2_CollectiveOp op, OTF2_CommRef comm, uint32_t root, uint64_t sent,
                                uint64_t received);

  Conversion& conversion_;
  const Additions& additions_;
  int64_t location_;
  int32_t rank_;
  CallStack stack_;
  int64_t now_ns_ = 0;
  const OTF2_AttributeList* attributes_ = nullptr;
};

}  // namespace tracewind::convert
