#include "convert/export/writers/otf2_events.hpp"

#include <algorithm>
#include <utility>

namespace tracewind::exporting {
namespace {

// Our recorder's additions to OTF2, which otf2_definitions.py defines in this order.
enum Attribute : uint8_t {
  kCpuNs,
  kCaller,
  kBytes,
  kPeer,
  kSendMode,
  kFileWait,
  kOffset,
  kCommunicator,
  kTag,
  kSeries
};
constexpr OTF2_ParameterRef kBytesToPeer = 0;
constexpr uint64_t kOnlyLock = 0;

OTF2_RmaSyncLevel sync_level(bool includes_memory) {
  return OTF2_RMA_SYNC_LEVEL_PROCESS | (includes_memory ? OTF2_RMA_SYNC_LEVEL_MEMORY : 0);
}

}  // namespace

EventWriter::EventWriter(const Archive& archive, std::vector<Call> calls, const nanobind::iterable& edges,
                         const nanobind::iterable& records, const nanobind::iterable& samples)
    : archive_(archive),
      calls_(std::move(calls)),
      edges_(edges),
      records_(records),
      samples_(samples),
      attributes_(OTF2_AttributeList_New(), OTF2_AttributeList_Delete) {}

uint64_t EventWriter::write_location(int64_t location, OTF2_StringRef program, int64_t end_ns) {
  events_ = archive_.open_location(location);
  now_ns_ = 0;
  if (program != OTF2_UNDEFINED_STRING) write(OTF2_EvtWriter_ProgramBegin, program, 0, nullptr);
  edges_.take_while([&](const Edge& edge) { return edge.location == location; },
                    [&](const Edge& edge) {
                      write_samples(location, edge.time_ns);
                      write_edge(edge);
                    });
  write_samples(location, INT64_MAX);
  advance(end_ns);
  if (program != OTF2_UNDEFINED_STRING) write(OTF2_EvtWriter_ProgramEnd, OTF2_UNDEFINED_INT64);
  return archive_.close_location(events_);
}

void EventWriter::advance(int64_t time_ns) { now_ns_ = std::max(now_ns_, time_ns); }

void EventWriter::write_samples(int64_t location, int64_t until_ns) {
  samples_.take_while(
      [&](const Sample& sample) { return sample.location == location && sample.time_ns <= until_ns; },
      [&](const Sample& sample) {
        const OTF2_Type type = OTF2_TYPE_DOUBLE;
        OTF2_MetricValue value{};
        value.floating_point = sample.value;
        advance(sample.time_ns);
        write(OTF2_EvtWriter_Metric, sample.counter, 1, &type, &value);
      });
}

void EventWriter::write_edge(const Edge& edge) {
  const auto [region, caller, waits_for_file] = calls_.at(edge.path);
  const auto write_records = [&] { records_.take_at(edge, [&](const Record& each) { write_record(each); }); };
  advance(edge.time_ns);
  if (!edge.is_enter) write_records();
  if (edge.cpu_ns != kNone) OTF2_AttributeList_AddUint64(attributes_.get(), kCpuNs, edge.cpu_ns);
  if (edge.is_enter) {
    if (caller != kNone) OTF2_AttributeList_AddRegionRef(attributes_.get(), kCaller, caller);
    write(OTF2_EvtWriter_Enter, region);
    write_records();
  } else {
    if (waits_for_file) OTF2_AttributeList_AddUint32(attributes_.get(), kFileWait, 1);
    write(OTF2_EvtWriter_Leave, region);
  }
}

void EventWriter::write_record(const Record& record) {
  const auto& [span, kind, comm, peer, code, series, sent, received, request, addition] = record;
  OTF2_AttributeList* attributes = attributes_.get();
  if (series != 0 && kind != Kind::kFinding) OTF2_AttributeList_AddUint32(attributes, kSeries, series);
  if (addition != kNone && (kind == Kind::kSend || kind == Kind::kIsend))
    OTF2_AttributeList_AddUint32(attributes, kSendMode, addition);
  if (addition != kNone && (kind == Kind::kCollectiveEnd || kind == Kind::kCollectiveComplete))
    OTF2_AttributeList_AddUint64(attributes, kBytes, addition);
  switch (kind) {
    case Kind::kSend:
      write(OTF2_EvtWriter_MpiSend, peer, comm, code, sent);
      break;
    case Kind::kIsend:
      write(OTF2_EvtWriter_MpiIsend, peer, comm, code, sent, request);
      break;
    case Kind::kIsendComplete:
      write(OTF2_EvtWriter_MpiIsendComplete, request);
      break;
    case Kind::kRecv:
      write(OTF2_EvtWriter_MpiRecv, peer, comm, code, received);
      break;
    case Kind::kIrecvRequest:
      write(OTF2_EvtWriter_MpiIrecvRequest, request);
      break;
    case Kind::kIrecv:
      write(OTF2_EvtWriter_MpiIrecv, peer, comm, code, received, request);
      break;
    case Kind::kCollectiveBegin:
      write(OTF2_EvtWriter_MpiCollectiveBegin);
      break;
    case Kind::kCollectiveEnd:
      write(OTF2_EvtWriter_MpiCollectiveEnd, code, comm, peer, sent, received);
      break;
    case Kind::kCollectiveRequest:
      write(OTF2_EvtWriter_NonBlockingCollectiveRequest, request);
      break;
    case Kind::kCollectiveComplete:
      write(OTF2_EvtWriter_NonBlockingCollectiveComplete, code, comm, peer, sent, received, request);
      break;
    case Kind::kBytesToPeer:
      OTF2_AttributeList_AddUint32(attributes, kPeer, peer);
      write(OTF2_EvtWriter_ParameterUnsignedInt, kBytesToPeer, sent);
      break;
    case Kind::kFinding:  // these go to the probe's Leave
      OTF2_AttributeList_AddCommRef(attributes, kCommunicator, comm);
      OTF2_AttributeList_AddUint32(attributes, kPeer, peer);
      OTF2_AttributeList_AddUint64(attributes, kTag, uint64_t{series} << 32 | code);
      break;
    default:
      write_one_sided(record);
  }
}

void EventWriter::write_one_sided(const Record& record) {
  const auto& [span, kind, window, peer, code, series, sent, received, request, offset] = record;
  if (offset != kNone) OTF2_AttributeList_AddUint64(attributes_.get(), kOffset, offset);
  switch (kind) {
    case Kind::kPut:
      write(OTF2_EvtWriter_RmaPut, window, peer, sent, request);
      break;
    case Kind::kGet:
      write(OTF2_EvtWriter_RmaGet, window, peer, received, request);
      break;
    case Kind::kAtomic:
      write(OTF2_EvtWriter_RmaAtomic, window, peer, code, sent, received, request);
      break;
    case Kind::kRmaComplete:
      write(OTF2_EvtWriter_RmaOpCompleteNonBlocking, window, request);
      break;
    case Kind::kFlush:
      write(OTF2_EvtWriter_RmaSync, window, peer, OTF2_RMA_SYNC_TYPE_MEMORY);
      break;
    case Kind::kLock:
      write(OTF2_EvtWriter_RmaRequestLock, window, peer, kOnlyLock, code);
      break;
    case Kind::kUnlock:
      write(OTF2_EvtWriter_RmaReleaseLock, window, peer, kOnlyLock);
      break;
    case Kind::kGroupSync:
      write(OTF2_EvtWriter_RmaGroupSync, sync_level(code != 0), window, peer);
      break;
    case Kind::kRmaCollectiveBegin:
      write(OTF2_EvtWriter_RmaCollectiveBegin);
      break;
    default:
      write(OTF2_EvtWriter_RmaCollectiveEnd, code, sync_level(code == OTF2_COLLECTIVE_OP_BARRIER), window,
            OTF2_COLLECTIVE_ROOT_NONE, 0, 0);
  }
}

}  // namespace tracewind::exporting
