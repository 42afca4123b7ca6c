// The records of regions, counters and the recording itself. Handlers take the arguments of libotf2's
// callbacks.
#pragma once

#include "convert/reader/cursor.hpp"

namespace tracewind::convert {

class RegionEvents {
 public:
  explicit RegionEvents(Cursor& cursor) : cursor_(cursor) {}

  void enter(OTF2_RegionRef region);
  void leave(OTF2_RegionRef region);
  void enter_context(OTF2_CallingContextRef context, uint32_t unwind_distance);
  void leave_context(OTF2_CallingContextRef context);
  void complete_io(OTF2_IoHandleRef handle, uint64_t bytes, uint64_t matching_id);
  void test_io(OTF2_IoHandleRef handle, uint64_t matching_id);
  void metric(OTF2_MetricRef metric, uint8_t count, const OTF2_Type* types, const OTF2_MetricValue* values);
  void switch_recording(OTF2_MeasurementMode mode);

  // Takes what the current record says of the innermost call, which it is about to leave.
  void note_return();

 private:
  void note_finding();
  void note_call_without_records();

  Cursor& cursor_;
};

}  // namespace tracewind::convert
