#include "capture/encoder/event_writer.hpp"

#include <stdexcept>
#include <utility>

namespace tracewind::encoder {
namespace {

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
    case Record::PersistentStart:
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
      caller_ = field[2];
      OTF2_AttributeList_AddRegionRef(attributes_, Caller, caller_);
      [[fallthrough]];
    case Record::PhaseBegin:
      timeline_.advance(item.time_ns);
      timeline_.enter(field[1]);
      break;
    case Record::Leave:
      write_call_records(item.time_ns);
      [[fallthrough]];
    case Record::PhaseEnd:
      leave(item.time_ns);
      break;
    case Record::Cpu:
      timeline_.add_cpu_time(field[0], field[1]);
      break;
    case Record::Spill:
      timeline_.add_spill(field[0]);
      break;
    case Record::Polls:
      polls_ = field[0];
      folded_ns_ = field[1];
      brief_work_ns_ = field[2];
      break;
    case Record::FileWait:
      waited_for_file_ = true;
      break;
    case Record::Freed:
    case Record::Skipped:
    case Record::LateIrecv:
      break;
    default:
      if (!is_openmp(item.record)) call_records_.push_back(item);
  }
}

void EventWriter::leave(std::uint64_t time_ns) {
  timeline_.advance(time_ns);
  timeline_.attach_cpu_time();
  if (polls_ > 0) OTF2_AttributeList_AddUint64(attributes_, Polls, std::exchange(polls_, 0));
  if (folded_ns_ > 0) OTF2_AttributeList_AddUint64(attributes_, FoldedNs, std::exchange(folded_ns_, 0));
  if (brief_work_ns_ > 0)
    OTF2_AttributeList_AddUint64(attributes_, BriefWorkNs, std::exchange(brief_work_ns_, 0));
  if (std::exchange(waited_for_file_, false)) OTF2_AttributeList_AddUint32(attributes_, FileWait, 1);
  timeline_.write_leave();
}

void EventWriter::write_call_records(std::uint64_t leave_ns) {
  auto item = call_records_.begin();
  for (; item != call_records_.end() && starts_something(item->record); ++item) write_call_record(*item);
  timeline_.write_spill(leave_ns);
  timeline_.advance(leave_ns);
  for (; item != call_records_.end(); ++item) write_call_record(*item);
  call_records_.clear();
}

void EventWriter::write_call_record(const Item& item) {
  const std::uint64_t id = item.fields[0];
  switch (item.record) {
    case Record::Send:
    case Record::Isend:
    case Record::Recv:
    case Record::Irecv:
      write_message(item);
      break;
    case Record::IrecvRequest:
      write(OTF2_EvtWriter_MpiIrecvRequest, id);
      break;
    case Record::IsendComplete:
      write(OTF2_EvtWriter_MpiIsendComplete, id);
      break;
    case Record::Cancelled:
      write(OTF2_EvtWriter_MpiRequestCancelled, id);
      break;
    case Record::CollectiveBegin:
      write(OTF2_EvtWriter_MpiCollectiveBegin);
      break;
    case Record::Probed:  // the call's only record, so these go to its Leave
      OTF2_AttributeList_AddCommRef(attributes_, Communicator, id);
      OTF2_AttributeList_AddUint32(attributes_, Peer, item.fields[1]);
      OTF2_AttributeList_AddUint32(attributes_, Tag, item.fields[2]);
      break;
    case Record::PersistentStart:
      OTF2_AttributeList_AddRegionRef(attributes_, Caller, caller_);
      timeline_.write_enter(id);
      break;
    case Record::BytesToPeer:
      OTF2_AttributeList_AddUint32(attributes_, Peer, id);
      write(OTF2_EvtWriter_ParameterUnsignedInt, BytesToPeer, item.fields[1]);
      break;
    case Record::CommCreate:
      write(OTF2_EvtWriter_CommCreate, id);
      break;
    case Record::CommDestroy:
      write(OTF2_EvtWriter_CommDestroy, id);
      break;
    case Record::CollectiveRequest:
      write_collective_request(item);
      break;
    case Record::CollectiveEnd:
    case Record::CollectiveComplete:
      write_collective(item);
      break;
    case Record::Put:
    case Record::Get:
    case Record::Atomic:
      write_access(item);
      break;
    default:
      write_synchronisation(item);
  }
}

void EventWriter::write_message(const Item& item) {
  const auto [communicator, peer, tag_in_series, bytes, request, mode, unused] = item.fields;
  const std::uint32_t tag = recorder::without_series(tag_in_series);
  if (const std::uint32_t series = recorder::series_of(tag_in_series))
    OTF2_AttributeList_AddUint32(attributes_, Series, series);
  if (item.record == Record::Send) {
    write(OTF2_EvtWriter_MpiSend, peer, communicator, tag, bytes);
  } else if (item.record == Record::Recv) {
    write(OTF2_EvtWriter_MpiRecv, peer, communicator, tag, bytes);
  } else if (item.record == Record::Irecv) {
    write(OTF2_EvtWriter_MpiIrecv, peer, communicator, tag, bytes, request);
  } else {
    if (mode != 0) OTF2_AttributeList_AddUint32(attributes_, SendMode, mode);
    write(OTF2_EvtWriter_MpiIsend, peer, communicator, tag, bytes, request);
  }
}

void EventWriter::write_collective_request(const Item& item) {
  const std::uint32_t series = recorder::series_of(item.fields[0]);
  if (series != 0) OTF2_AttributeList_AddUint32(attributes_, Series, series);
  write(OTF2_EvtWriter_NonBlockingCollectiveRequest, item.fields[1]);
  if (series != 0) timeline_.write_leave();
}

void EventWriter::write_collective(const Item& item) {
  const auto [communicator, operation, root, sent, received, block, request] = item.fields;
  OTF2_AttributeList_AddUint64(attributes_, Bytes, block);
  if (item.record == Record::CollectiveEnd) {
    write(OTF2_EvtWriter_MpiCollectiveEnd, operation, communicator, root, sent, received);
  } else {
    write(OTF2_EvtWriter_NonBlockingCollectiveComplete, operation, communicator, root, sent, received,
          request);
  }
}

void EventWriter::write_access(const Item& item) {
  const auto [window, target, request, offset, bytes, received, type] = item.fields;
  OTF2_AttributeList_AddUint64(attributes_, Offset, offset);
  if (item.record == Record::Atomic) {
    write(OTF2_EvtWriter_RmaAtomic, window, target, type, bytes, received, request);
  } else {
    write(item.record == Record::Put ? OTF2_EvtWriter_RmaPut : OTF2_EvtWriter_RmaGet, window, target, bytes,
          request);
  }
}

void EventWriter::write_synchronisation(const Item& item) {
  const std::uint64_t window = item.fields[0];
  const std::uint64_t subject = item.fields[1];  // an operation, request, group or target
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
    case Record::RmaCollectiveEnd: {
      const OTF2_RmaSyncLevel level = subject == OTF2_COLLECTIVE_OP_BARRIER ? kProcessAndMemory : kProcess;
      write(OTF2_EvtWriter_RmaCollectiveEnd, subject, level, window, OTF2_COLLECTIVE_ROOT_NONE, 0, 0);
      break;
    }
    case Record::RmaComplete:
      write(OTF2_EvtWriter_RmaOpCompleteNonBlocking, window, subject);
      break;
    case Record::Post:
    case Record::Start:
      write(OTF2_EvtWriter_RmaGroupSync, kProcess, window, subject);
      break;
    case Record::Complete:
    case Record::Wait:
      write(OTF2_EvtWriter_RmaGroupSync, kProcessAndMemory, window, subject);
      break;
    case Record::Lock:
      write(OTF2_EvtWriter_RmaRequestLock, window, subject, kOnlyLock, item.fields[2]);
      break;
    case Record::Unlock:
      write(OTF2_EvtWriter_RmaReleaseLock, window, subject, kOnlyLock);
      break;
    case Record::Flush:
      write(OTF2_EvtWriter_RmaSync, window, subject, OTF2_RMA_SYNC_TYPE_MEMORY);
      break;
    default:
      throw std::logic_error("a record has no event");
  }
}

}  // namespace tracewind::encoder
