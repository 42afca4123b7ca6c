#include "capture/encoder/event_writer.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace tracewind::encoder {
namespace {

// Tracewind's additions to OTF2. `archive/definitions.py` defines them in this order.
enum Attribute : std::uint8_t { CpuNs, AsleepNs, Caller, Bytes, Peer, SendMode, FileWait, Offset, Polls };
constexpr OTF2_ParameterRef kBytesToPeer = 0;

constexpr OTF2_RmaSyncLevel kProcess = OTF2_RMA_SYNC_LEVEL_PROCESS;
constexpr OTF2_RmaSyncLevel kProcessAndMemory = kProcess | OTF2_RMA_SYNC_LEVEL_MEMORY;
constexpr std::uint64_t kOnlyLock = 0;

// A record has the time of its call's Enter if it starts something, and otherwise that of the Leave.
bool starts_something(Record record) {
  switch (record) {
    case Record::Send:
    case Record::Isend:
    case Record::IrecvRequest:
    case Record::CollectiveBegin:
    case Record::RmaCollectiveBegin:
    case Record::BytesToPeer:
    case Record::CollectiveRequest:
    case Record::Put:
    case Record::Get:
    case Record::Atomic:
    case Record::Lock:
      return true;
    default:
      return false;
  }
}

}  // namespace

void EventWriter::add(const Item& item) {
  const Fields& field = item.fields;
  switch (item.record) {
    case Record::Enter:
      OTF2_AttributeList_AddRegionRef(attributes_, Caller, field[2]);
      [[fallthrough]];
    case Record::PhaseBegin:
      enter(item.time_ns, field[1]);
      break;
    case Record::Leave:
      write_call_records(item.time_ns);
      [[fallthrough]];
    case Record::PhaseEnd:
      leave(item.time_ns);
      break;
    case Record::Cpu:
      cpu_ns_ += field[0];
      asleep_ns_ = field[1];
      break;
    case Record::Spill:
      spill_ns_ += field[0];
      break;
    case Record::Polls:
      polls_ = field[0];
      break;
    case Record::FileWait:
      waited_for_file_ = true;
      break;
    case Record::Freed:
    case Record::Skipped:
    case Record::LateIrecv:
      break;
    default:
      call_records_.push_back(item);
  }
}

void EventWriter::enter(std::uint64_t time_ns, OTF2_RegionRef region) {
  if (first_ns_ == 0) {
    first_ns_ = time_ns;
    asleep_ns_ = 0;
  }
  now_ns_ = time_ns;
  attach_cpu_time();
  write(OTF2_EvtWriter_Enter, open_regions_.emplace_back(region));
}

void EventWriter::leave(std::uint64_t time_ns) {
  if (open_regions_.empty())
    throw std::runtime_error("a spool is damaged: it leaves a region that is not open");
  now_ns_ = time_ns;
  attach_cpu_time();
  if (polls_ > 0) OTF2_AttributeList_AddUint64(attributes_, Polls, std::exchange(polls_, 0));
  if (std::exchange(waited_for_file_, false)) OTF2_AttributeList_AddUint32(attributes_, FileWait, 1);
  write(OTF2_EvtWriter_Leave, open_regions_.back());
  open_regions_.pop_back();
}

void EventWriter::leave_open_regions() {
  while (!open_regions_.empty()) leave(now_ns_);
}

void EventWriter::attach_cpu_time() {
  if (!has_cpu_clock_) return;
  OTF2_AttributeList_AddUint64(attributes_, CpuNs, cpu_ns_);
  if (asleep_ns_ > 0) OTF2_AttributeList_AddUint64(attributes_, AsleepNs, std::exchange(asleep_ns_, 0));
}

void EventWriter::write_call_records(std::uint64_t leave_ns) {
  auto item = call_records_.begin();
  for (; item != call_records_.end() && starts_something(item->record); ++item) write_call_record(*item);
  if (spill_ns_ > 0) {
    now_ns_ = leave_ns - std::min(std::exchange(spill_ns_, 0), leave_ns - now_ns_);
    write(OTF2_EvtWriter_BufferFlush, leave_ns);
  }
  now_ns_ = leave_ns;
  for (; item != call_records_.end(); ++item) write_call_record(*item);
  call_records_.clear();
}

void EventWriter::write_call_record(const Item& item) {
  const auto [a, b, c, d, e, f, g] = item.fields;  // as spool_format.hpp lists them
  switch (item.record) {
    case Record::Send:
      write(OTF2_EvtWriter_MpiSend, b, a, c, d);
      break;
    case Record::Isend:
      if (f != 0) OTF2_AttributeList_AddUint32(attributes_, SendMode, f);
      write(OTF2_EvtWriter_MpiIsend, b, a, c, d, e);
      break;
    case Record::Recv:
      write(OTF2_EvtWriter_MpiRecv, b, a, c, d);
      break;
    case Record::Irecv:
      write(OTF2_EvtWriter_MpiIrecv, b, a, c, d, e);
      break;
    case Record::IrecvRequest:
      write(OTF2_EvtWriter_MpiIrecvRequest, a);
      break;
    case Record::IsendComplete:
      write(OTF2_EvtWriter_MpiIsendComplete, a);
      break;
    case Record::Cancelled:
      write(OTF2_EvtWriter_MpiRequestCancelled, a);
      break;
    case Record::CollectiveBegin:
      write(OTF2_EvtWriter_MpiCollectiveBegin);
      break;
    case Record::BytesToPeer:
      OTF2_AttributeList_AddUint32(attributes_, Peer, a);
      write(OTF2_EvtWriter_ParameterUnsignedInt, kBytesToPeer, b);
      break;
    case Record::CommCreate:
      write(OTF2_EvtWriter_CommCreate, a);
      break;
    case Record::CommDestroy:
      write(OTF2_EvtWriter_CommDestroy, a);
      break;
    case Record::CollectiveEnd:
      OTF2_AttributeList_AddUint64(attributes_, Bytes, f);
      write(OTF2_EvtWriter_MpiCollectiveEnd, b, a, c, d, e);
      break;
    case Record::CollectiveRequest:
      write(OTF2_EvtWriter_NonBlockingCollectiveRequest, b);
      break;
    case Record::CollectiveComplete:
      OTF2_AttributeList_AddUint64(attributes_, Bytes, f);
      write(OTF2_EvtWriter_NonBlockingCollectiveComplete, b, a, c, d, e, g);
      break;
    default:
      write_one_sided(item);
  }
}

void EventWriter::write_one_sided(const Item& item) {
  const auto [window, b, c, d, e, f, g] = item.fields;
  switch (item.record) {
    case Record::RmaCollectiveBegin:
      write(OTF2_EvtWriter_RmaCollectiveBegin);
      break;
    case Record::WinCreate:
      write(OTF2_EvtWriter_RmaWinCreate, window);
      break;
    case Record::WinDestroy:
      write(OTF2_EvtWriter_RmaWinDestroy, window);
      break;
    case Record::RmaCollectiveEnd:
      write(OTF2_EvtWriter_RmaCollectiveEnd, b,
            b == OTF2_COLLECTIVE_OP_BARRIER ? kProcessAndMemory : kProcess, window, OTF2_COLLECTIVE_ROOT_NONE,
            0, 0);
      break;
    case Record::Put:
      write(OTF2_EvtWriter_RmaPut, window, b, d, c);
      break;
    case Record::Get:
      write(OTF2_EvtWriter_RmaGet, window, b, d, c);
      break;
    case Record::Atomic:
      OTF2_AttributeList_AddUint64(attributes_, Offset, g);
      write(OTF2_EvtWriter_RmaAtomic, window, b, f, d, e, c);
      break;
    case Record::RmaComplete:
      write(OTF2_EvtWriter_RmaOpCompleteNonBlocking, window, b);
      break;
    case Record::Post:
    case Record::Start:
      write(OTF2_EvtWriter_RmaGroupSync, kProcess, window, b);
      break;
    case Record::Complete:
    case Record::Wait:
      write(OTF2_EvtWriter_RmaGroupSync, kProcessAndMemory, window, b);
      break;
    case Record::Lock:
      write(OTF2_EvtWriter_RmaRequestLock, window, b, kOnlyLock, c);
      break;
    case Record::Unlock:
      write(OTF2_EvtWriter_RmaReleaseLock, window, b, kOnlyLock);
      break;
    case Record::Flush:
      write(OTF2_EvtWriter_RmaSync, window, b, OTF2_RMA_SYNC_TYPE_MEMORY);
      break;
    default:
      throw std::logic_error("a record has no event");
  }
}

}  // namespace tracewind::encoder
