// The records of messages and collectives. Handlers take the arguments of libotf2's callbacks.
#pragma once

#include "convert/reader/cursor.hpp"

namespace tracewind::convert {

class MessageEvents {
 public:
  explicit MessageEvents(Cursor& cursor) : cursor_(cursor), conversion_(cursor.conversion) {}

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

 private:
  int32_t series() const;
  MessageRow message(uint32_t peer, OTF2_CommRef comm, uint32_t tag, uint64_t bytes);
  MessageRow sent_in(const Call& call, MessageRow row) const;
  MessageRow posted_in(const Call& call, MessageRow row) const;
  CollectiveRow part(OTF2_CollectiveOp op, OTF2_CommRef comm, uint32_t root, uint64_t sent,
                     uint64_t received);

  Cursor& cursor_;
  Conversion& conversion_;
};

}  // namespace tracewind::convert
