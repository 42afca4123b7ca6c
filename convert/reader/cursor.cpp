#include "convert/reader/cursor.hpp"

#include <algorithm>

namespace tracewind::convert {

Cursor::Cursor(Conversion& conversion, const Location& location)
    : conversion(conversion),
      additions(conversion.definitions.additions),
      location(static_cast<int64_t>(location.id)),
      rank(location.rank),
      stack(this->location, conversion.paths, conversion.tables, conversion.position,
            conversion.failed_polls) {}

void Cursor::advance(OTF2_TimeStamp ticks, const OTF2_AttributeList* attributes) {
  now_ns_ = std::max(now_ns_, conversion.to_ns(ticks));
  attributes_ = attributes;
  ++conversion.events;
}

void Cursor::finish() {
  while (!stack.empty()) {
    ++conversion.oddities["unclosed_region"];
    leave({now_ns_, stack.latest().cpu_ns});
  }
  stack.finish();
  conversion.for_each_kind([](auto& operations) { operations.end_thread(); });
  conversion.last_ns = std::max(conversion.last_ns, now_ns_);
}

Instant Cursor::instant() const {
  return {now_ns_, attribute(additions.cpu_ns, stack.latest().cpu_ns), attribute(additions.asleep_ns, 0)};
}

int64_t Cursor::attribute(OTF2_AttributeRef id, int64_t otherwise) const {
  if (id == OTF2_UNDEFINED_ATTRIBUTE || !OTF2_AttributeList_TestAttributeByID(attributes_, id))
    return otherwise;
  OTF2_Type type = OTF2_TYPE_NONE;
  OTF2_AttributeValue value{};
  OTF2_AttributeList_GetAttributeByID(attributes_, id, &type, &value);
  return type == OTF2_TYPE_UINT64 ? static_cast<int64_t>(value.uint64 & INT64_MAX) : value.uint32;
}

void Cursor::leave(const Instant& now) {
  const Call& call = stack.top();
  if (call.has_records) {
    conversion.for_each_kind([&](auto& operations) { operations.end_call(call.span, now.wall_ns); });
  } else if (stack.region_of(call).is_probe && additions.tag == OTF2_UNDEFINED_ATTRIBUTE) {
    probe_span_ = call.span;
  }
  stack.leave(now);
}

const Communicator* Cursor::communicator(OTF2_CommRef comm) const {
  return rank == kNone ? nullptr : find_in(conversion.definitions.communicators, comm);
}

bool Cursor::is_member_of(OTF2_CommRef comm) const {
  const Communicator* members = communicator(comm);
  return members != nullptr && members->comm_rank(rank) != kNone;
}

CollectiveRow Cursor::part_in(OTF2_CommRef comm, int32_t op) {
  CollectiveRow row;
  row.rank = rank;
  row.comm = comm;
  row.op = op;
  if (const Communicator* members = communicator(comm)) {
    row.comm_rank = members->comm_rank(rank);
    row.comm_size = members->size();
    row.peer_count = members->peer_count(rank);
    row.side = members->side_of(rank);
  }
  if (row.comm_rank == kNone) ++conversion.oddities["unknown_peer"];
  return row;
}

void Cursor::skip(const char* record) { ++conversion.skipped_records[record]; }

}  // namespace tracewind::convert
