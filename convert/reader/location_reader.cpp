#include "convert/reader/location_reader.hpp"

#include <algorithm>
#include <string_view>

namespace tracewind::convert {
namespace {

// Score-P gives a length near 2^64 to a receive that fills only part of a derived type.
int64_t length(uint64_t bytes) { return bytes > INT64_MAX ? 0 : static_cast<int64_t>(bytes); }

}  // namespace

LocationReader::LocationReader(Conversion& conversion, const Location& location)
    : conversion_(conversion),
      additions_(conversion.definitions.additions),
      location_(static_cast<int64_t>(location.id)),
      rank_(location.rank),
      stack_(location_, conversion.paths, conversion.tables, conversion.position) {}

void LocationReader::advance(OTF2_TimeStamp ticks, const OTF2_AttributeList* attributes) {
  now_ns_ = std::max(now_ns_, conversion_.to_ns(ticks));
  attributes_ = attributes;
}

void LocationReader::finish() {
  while (!stack_.empty()) {
    ++conversion_.oddities["unclosed_region"];
    leave_top({now_ns_, stack_.latest().cpu_ns});
  }
  stack_.write_stretches();
  conversion_.for_each_kind([](auto& operations) { operations.end_thread(); });
  conversion_.last_ns = std::max(conversion_.last_ns, now_ns_);
}

void LocationReader::enter(OTF2_RegionRef region) {
  stack_.enter(region, static_cast<OTF2_RegionRef>(attribute(additions_.caller, OTF2_UNDEFINED_REGION)),
               instant());
}

void LocationReader::leave(OTF2_RegionRef region) {
  if (!stack_.holds(region)) {
    ++conversion_.oddities["unmatched_leave"];
    return;
  }
  Instant now = instant();
  for (; stack_.top().region != region; now.asleep_ns = 0) {
    ++conversion_.oddities["unclosed_region"];
    leave_top(now);
  }
  leave_top(now);
}

void LocationReader::send(uint32_t receiver, OTF2_CommRef comm, uint32_t tag, uint64_t bytes) {
  in_call([&](const Call& call) {
    // Recorded without requests, an MPI_Isend holds a plain send record. It still does not block.
    if (std::string_view(conversion_.paths[call.path].region->name).substr(0, 5) == "MPI_I") {
      ++conversion_.oddities["no_requests"];
      conversion_.sends.detach(message(receiver, comm, tag, bytes), call);
    } else {
      conversion_.sends.run(message(receiver, comm, tag, bytes), location_, call);
    }
  });
}

void LocationReader::start_send(uint32_t receiver, OTF2_CommRef comm, uint32_t tag, uint64_t bytes,
                                uint64_t request) {
  in_call(
      [&](const Call& call) { conversion_.sends.start(request, message(receiver, comm, tag, bytes), call); });
}

void LocationReader::complete_send(uint64_t request) {
  in_call([&](const Call& call) { conversion_.sends.complete(request, {}, location_, call); });
}

void LocationReader::receive(uint32_t sender, OTF2_CommRef comm, uint32_t tag, uint64_t bytes) {
  in_call([&](const Call& call) {
    conversion_.receives.run(message(sender, comm, tag, bytes), location_, call);
  });
}

void LocationReader::start_receive(uint64_t request) {
  in_call([&](const Call& call) { conversion_.receives.start(request, {}, call); });
}

void LocationReader::complete_receive(uint32_t sender, OTF2_CommRef comm, uint32_t tag, uint64_t bytes,
                                      uint64_t request) {
  in_call([&](const Call& call) {
    conversion_.receives.complete(request, message(sender, comm, tag, bytes), location_, call);
  });
}

void LocationReader::cancel(uint64_t request) {
  conversion_.for_each_kind([&](auto& operations) { operations.cancel(request); });
}

void LocationReader::collective(OTF2_CollectiveOp op, OTF2_CommRef comm, uint32_t root, uint64_t sent,
                                uint64_t received) {
  in_call([&](const Call& call) {
    if (conversion_.paths[call.path].region->is_init || op == OTF2_COLLECTIVE_OP_DESTROY_HANDLE) return;
    conversion_.collectives.run(collective_part(op, comm, root, sent, received), location_, call);
  });
}

void LocationReader::start_collective(uint64_t request) {
  in_call([&](const Call& call) { conversion_.collectives.start(request, {}, call); });
}

void LocationReader::complete_collective(OTF2_CollectiveOp op, OTF2_CommRef comm, uint32_t root,
                                         uint64_t sent, uint64_t received, uint64_t request) {
  in_call([&](const Call& call) {
    conversion_.collectives.complete(request, collective_part(op, comm, root, sent, received), location_,
                                     call);
  });
}

void LocationReader::parameter(OTF2_ParameterRef parameter, uint64_t value) {
  if (parameter != additions_.bytes_to_peer || stack_.empty()) {
    skip("ParameterUnsignedInt");
    return;
  }
  conversion_.tables.peer_bytes.add(
      {stack_.top().span, static_cast<int32_t>(attribute(additions_.peer, kNone)), length(value)});
}

void LocationReader::switch_recording(OTF2_MeasurementMode mode) {
  if (mode == OTF2_MEASUREMENT_OFF) ++conversion_.oddities["recording_off"];
}

void LocationReader::skip(const char* record) {
  const auto known = conversion_.skipped_records.find(record);
  ++(known == conversion_.skipped_records.end() ? conversion_.skipped_records[record] : known->second);
}

// Gives `action` the MPI call that holds the current record, making one of no length if there is none.
template <class Action>
void LocationReader::in_call(Action action) {
  const bool is_bare = !stack_.in_mpi_call();
  if (is_bare) stack_.enter(kUnnamedCall, OTF2_UNDEFINED_REGION, {now_ns_, stack_.latest().cpu_ns});
  stack_.top().has_records = true;
  action(stack_.top());
  if (is_bare) leave_top(stack_.latest());
}

void LocationReader::leave_top(const Instant& now) {
  if (stack_.top().has_records) {
    conversion_.for_each_kind([&](auto& operations) { operations.end_call(stack_.top().span, now.wall_ns); });
  }
  stack_.leave(now);
}

Instant LocationReader::instant() const {
  return {now_ns_, attribute(additions_.cpu_ns, stack_.latest().cpu_ns), attribute(additions_.asleep_ns, 0)};
}

int64_t LocationReader::attribute(OTF2_AttributeRef id, int64_t otherwise) const {
  if (id == OTF2_UNDEFINED_ATTRIBUTE || !OTF2_AttributeList_TestAttributeByID(attributes_, id))
    return otherwise;
  OTF2_Type type = OTF2_TYPE_NONE;
  OTF2_AttributeValue value{};
  OTF2_AttributeList_GetAttributeByID(attributes_, id, &type, &value);
  return type == OTF2_TYPE_UINT64 ? length(value.uint64) : value.uint32;
}

const Communicator* LocationReader::communicator(OTF2_CommRef comm) {
  const auto found = conversion_.definitions.communicators.find(comm);
  if (found != conversion_.definitions.communicators.end() && rank_ != kNone) return &found->second;
  return nullptr;
}

MessageRow LocationReader::message(uint32_t peer, OTF2_CommRef comm, uint32_t tag, uint64_t bytes) {
  MessageRow row;
  row.rank = rank_;
  row.comm = comm;
  row.tag = tag;
  row.bytes = length(bytes);
  if (const Communicator* members = communicator(comm)) row.peer = members->world_rank(peer, rank_);
  if (row.peer == kNone) ++conversion_.oddities["unknown_peer"];
  return row;
}

CollectiveRow LocationReader::collective_part(OTF2_CollectiveOp op, OTF2_CommRef comm, uint32_t root,
                                              uint64_t sent, uint64_t received) {
  CollectiveRow row;
  row.rank = rank_;
  row.comm = comm;
  row.op = op;
  row.bytes = attribute(additions_.bytes, kNone);
  row.sent_total = length(sent);
  row.received_total = length(received);
  if (const Communicator* members = communicator(comm)) {
    row.comm_rank = members->comm_rank(rank_);
    row.comm_size = members->size();
    if (root != OTF2_COLLECTIVE_ROOT_NONE) row.root = members->world_rank(root, rank_);
  }
  if (row.comm_rank == kNone) ++conversion_.oddities["unknown_peer"];
  return row;
}

}  // namespace tracewind::convert
