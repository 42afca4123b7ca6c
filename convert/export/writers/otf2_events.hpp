// Merges a location's Enters and Leaves, the records in its calls and its counters into OTF2's events.
#pragma once

#include <cstdint>
#include <memory>
#include <tuple>
#include <vector>

#include "convert/export/writers/otf2_archive.hpp"
#include "convert/export/writers/timeline.hpp"

namespace tracewind::exporting {

// As `kind` in sql/otf2_kinds.sql. A call holds them in this order.
enum class Kind : uint8_t {
  kIrecvRequest,
  kSend,
  kIsend,
  kCollectiveBegin,
  kBytesToPeer,
  kCollectiveRequest,
  kRmaCollectiveBegin,
  kLock,
  kPut,
  kGet,
  kAtomic,
  kIsendComplete,  // from here on they complete something, and have the time of the Leave
  kRecv,
  kIrecv,
  kCollectiveEnd,
  kCollectiveComplete,
  kFlush,
  kRmaComplete,
  kUnlock,
  kGroupSync,
  kRmaCollectiveEnd,
  kFinding,
};

// What a call says of its communication.
struct Record {
  int64_t span;
  Kind kind;
  uint32_t handle;  // a communicator or a window
  uint32_t peer;    // or a root, or a group
  uint32_t code;    // a tag, an operation, or a type of lock or atomic
  uint32_t series;
  int64_t sent, received, request;
  int64_t addition;  // a send's mode, a collective's block, or an offset

  bool is_at_leave() const { return kind >= Kind::kIsendComplete; }

  template <class Visit>
  static void columns(Visit visit) {
    visit("span", &Record::span);
    visit("kind", &Record::kind);
    visit("handle", &Record::handle);
    visit("peer", &Record::peer);
    visit("code", &Record::code);
    visit("series", &Record::series);
    visit("sent", &Record::sent);
    visit("received", &Record::received);
    visit("request", &Record::request);
    visit("addition", &Record::addition);
  }
};

// A call path's region, its caller's (or none), and whether it waits for a file.
using Call = std::tuple<OTF2_RegionRef, int64_t, bool>;

class EventWriter {
 public:
  EventWriter(const Archive& archive, std::vector<Call> calls, const nanobind::iterable& edges,
              const nanobind::iterable& records, const nanobind::iterable& samples);

  // Locations must come in the order of the streams. Returns the number of events. Unless `program` is
  // undefined, it begins at 0 and ends at `end_ns`, which keeps the run's own origin and length.
  uint64_t write_location(int64_t location, OTF2_StringRef program, int64_t end_ns);

 private:
  void write_samples(int64_t location, int64_t until_ns);
  void write_edge(const Edge& edge);
  void write_record(const Record& record);
  void write_one_sided(const Record& record);
  void advance(int64_t time_ns);

  template <class Write, class... Fields>
  void write(Write event, Fields... fields) {
    check(event(events_, attributes_.get(), now_ns_, fields...));
  }

  const Archive& archive_;
  std::vector<Call> calls_;
  Stream<Edge> edges_;
  RowsInSpans<Record> records_;
  Stream<Sample> samples_;
  std::unique_ptr<OTF2_AttributeList, decltype(&OTF2_AttributeList_Delete)> attributes_;
  OTF2_EvtWriter* events_ = nullptr;
  int64_t now_ns_ = 0;
};

}  // namespace tracewind::exporting
