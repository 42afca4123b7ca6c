#include "convert/reader/region_events.hpp"

#include <string>

namespace tracewind::convert {
namespace {

double as_double(OTF2_Type type, OTF2_MetricValue value) {
  if (type == OTF2_TYPE_DOUBLE) return value.floating_point;
  return type == OTF2_TYPE_INT64 ? static_cast<double>(value.signed_int)
                                 : static_cast<double>(value.unsigned_int);
}

}  // namespace

void RegionEvents::enter(OTF2_RegionRef region) {
  cursor_.stack.enter(region, cursor_.caller(), cursor_.instant());
}

void RegionEvents::leave(OTF2_RegionRef region) {
  if (!cursor_.stack.holds(region, cursor_.stack.depth())) {
    ++cursor_.conversion.oddities["unmatched_leave"];
    return;
  }
  Instant now = cursor_.instant();
  for (; cursor_.stack.top().region != region; now.asleep_ns = 0) {
    ++cursor_.conversion.oddities["unclosed_region"];
    cursor_.leave(now);
  }
  note_return();
  cursor_.leave(now);
}

void RegionEvents::note_return() {
  if (cursor_.stack.region_of(cursor_.stack.top()).is_probe) note_finding();
  if (!cursor_.stack.top().has_records) note_call_without_records();
}

void RegionEvents::enter_context(OTF2_CallingContextRef context, uint32_t) {
  const CallingContext& entered = cursor_.conversion.definitions.calling_context(context);
  cursor_.stack.enter(entered.region, entered.caller, cursor_.instant());
}

void RegionEvents::leave_context(OTF2_CallingContextRef context) {
  leave(cursor_.conversion.definitions.calling_context(context).region);
}

void RegionEvents::complete_io(OTF2_IoHandleRef, uint64_t, uint64_t) {
  if (cursor_.stack.in_mpi_call()) cursor_.stack.top().waits_for_file = true;
  cursor_.skip("IoOperationComplete");
}

void RegionEvents::test_io(OTF2_IoHandleRef, uint64_t) {
  if (cursor_.stack.in_mpi_call()) cursor_.stack.top().waits_for_file = true;
  cursor_.skip("IoOperationTest");
}

void RegionEvents::metric(OTF2_MetricRef metric, uint8_t count, const OTF2_Type* types,
                          const OTF2_MetricValue* values) {
  const auto* counters = find_in(cursor_.conversion.definitions.metrics, metric);
  if (counters == nullptr || counters->size() != count) {
    cursor_.skip("Metric");
    return;
  }
  for (const Counter* counter : *counters) {
    cursor_.conversion.tables.metrics.add(
        {cursor_.location, counter->id, cursor_.now_ns(), as_double(*types++, *values++) * counter->scale});
  }
}

void RegionEvents::switch_recording(OTF2_MeasurementMode mode) {
  if (mode == OTF2_MEASUREMENT_OFF) ++cursor_.conversion.oddities["recording_off"];
}

void RegionEvents::note_finding() {
  const int64_t tag = cursor_.attribute(cursor_.additions.tag, kNone);
  if (tag == kNone) return;
  const auto comm = static_cast<OTF2_CommRef>(cursor_.attribute(cursor_.additions.communicator, kNone));
  const auto sender = static_cast<uint32_t>(cursor_.attribute(cursor_.additions.peer, kNone));
  const Communicator* members = cursor_.communicator(comm);
  const int32_t peer = members != nullptr ? members->world_rank(sender, cursor_.rank) : kNone;
  cursor_.in_call([&](const Call& call) {
    cursor_.conversion.tables.findings.add({call.span, cursor_.now_ns(), cursor_.rank, peer, comm, tag});
  });
}

void RegionEvents::note_call_without_records() {
  Call& call = cursor_.stack.top();
  const Region& region = cursor_.stack.region_of(call);
  if (!region.is_mpi) return;
  if (cursor_.attribute(cursor_.additions.file_wait, 0) != 0) call.waits_for_file = true;
  if (region.is_poll) {
    FailedPolls& polls = cursor_.conversion.failed_polls;
    polls.count += cursor_.attribute(cursor_.additions.polls, 1);
    polls.folded_ns += cursor_.attribute(cursor_.additions.folded_ns, 0);
    polls.brief_work_ns += cursor_.attribute(cursor_.additions.brief_work_ns, 0);
  }
  // Score-P leaves no record of these. Our recorder, which alone gives callers, has it in the probe and the
  // wait.
  if (region.is_matched_receive && cursor_.conversion.paths[call.path].caller == nullptr) {
    MessageRow row;
    row.rank = cursor_.rank;
    row.peer = kUnrecordedPeer;
    row.probe_span = cursor_.probe_for(call);
    cursor_.in_call([&](const Call& same) { cursor_.conversion.receives.run(row, same); });
  }
}

}  // namespace tracewind::convert
