#include "convert/export/writers/perfetto_trace.hpp"

#include <algorithm>
#include <array>

namespace tracewind::exporting {
namespace {

// The numbers of the fields and values in Perfetto's trace.proto.
constexpr uint32_t kPacket = 1;
namespace packet {
constexpr uint32_t kTimestamp = 8, kSequence = 10, kEvent = 11, kInterned = 12, kFlags = 13, kTrack = 60;
constexpr uint64_t kStateCleared = 1, kNeedsState = 2;
}  // namespace packet
namespace track {
constexpr uint32_t kUuid = 1, kName = 2, kParent = 5, kCounter = 8, kChildOrdering = 11, kOrder = 12;
constexpr uint32_t kDescription = 14, kUnitName = 6;
constexpr uint64_t kExplicitOrder = 3;
}  // namespace track
namespace event {
constexpr uint32_t kCategory = 3, kAnnotation = 4, kType = 9, kName = 10, kTrack = 11, kSource = 34;
constexpr uint32_t kValue = 44, kFlow = 47, kEndingFlow = 48;
constexpr uint32_t kAnnotationName = 1, kAnnotationValue = 4;
constexpr uint64_t kBegin = 1, kEnd = 2, kInstant = 3, kCounter = 4;
}  // namespace event
namespace interned {
constexpr uint32_t kCategories = 1, kNames = 2, kAnnotationNames = 3, kSources = 4;
constexpr uint32_t kId = 1, kText = 2, kFunction = 3, kLine = 4;
}  // namespace interned

constexpr uint64_t kOnlySequence = 1;
constexpr uint64_t kGroupTrack = 1;
constexpr size_t kBytesAtOnce = size_t{1} << 20;

constexpr std::array<std::pair<const char*, int64_t Mark::*>, 5> kAnnotations{{{"peer", &Mark::peer},
                                                                               {"root", &Mark::root},
                                                                               {"bytes", &Mark::bytes},
                                                                               {"tag", &Mark::tag},
                                                                               {"comm", &Mark::comm}}};

// Perfetto keeps the id 0 for "none".
uint64_t id_of(int64_t number) { return number + 1; }

Message entry(int64_t number, const std::string& text) {
  return Message().number(interned::kId, id_of(number)).text(interned::kText, text);
}

}  // namespace

PerfettoTrace::PerfettoTrace(Sink sink, const std::string& title, const std::string& description)
    : sink_(std::move(sink)) {
  write_packet(packet::kTrack, Message()
                                   .text(track::kDescription, description)
                                   .number(track::kUuid, ++tracks_)
                                   .text(track::kName, title)
                                   .number(track::kChildOrdering, track::kExplicitOrder));
  Message names;
  int64_t number = 0;
  for (const auto& [name, field] : kAnnotations)
    names.nested(interned::kAnnotationNames, entry(number++, name));
  packets_.nested(kPacket, Message()
                               .number(packet::kSequence, kOnlySequence)
                               .number(packet::kFlags, packet::kStateCleared)
                               .nested(packet::kInterned, names));
}

Message PerfettoTrace::next_track(const std::string& name) {
  ++tracks_;
  return Message()
      .number(track::kUuid, tracks_)
      .text(track::kName, name)
      .number(track::kParent, kGroupTrack)
      .number(track::kOrder, tracks_);
}

void PerfettoTrace::add_track(int64_t location, const std::string& name) {
  write_packet(packet::kTrack, next_track(name));
  track_of_[location] = tracks_;
}

void PerfettoTrace::add_counter_track(int64_t location, int32_t counter, const std::string& name,
                                      const std::string& unit) {
  write_packet(packet::kTrack,
               next_track(name).nested(track::kCounter, Message().text(track::kUnitName, unit)));
  counter_track_of_[{location, counter}] = tracks_;
}

void PerfettoTrace::add_name(int32_t number, const std::string& name, const std::string& category) {
  write_packet(packet::kInterned, Message()
                                      .nested(interned::kNames, entry(number, name))
                                      .nested(interned::kCategories, entry(number, category)));
  has_source_.resize(std::max<size_t>(has_source_.size(), number + 1));
}

void PerfettoTrace::add_source(int32_t path, const std::string& function, const std::string& file,
                               uint32_t line) {
  const Message source = entry(path, file).text(interned::kFunction, function).number(interned::kLine, line);
  write_packet(packet::kInterned, Message().nested(interned::kSources, source));
  has_source_.at(path) = true;
}

void PerfettoTrace::write_events(const nanobind::iterable& edges, const nanobind::iterable& marks,
                                 const nanobind::iterable& samples) {
  const auto any = [](const auto&) { return true; };
  RowsInSpans<Mark> pending(marks);
  Stream<Edge>(edges).take_while(any, [&](const Edge& edge) {
    if (edge.is_enter) write_edge(edge);
    pending.take_at(edge, [&](const Mark& mark) { write_mark(mark, edge); });
    if (!edge.is_enter) write_edge(edge);
  });
  Stream<Sample>(samples).take_while(any, [&](const Sample& sample) {
    start_event(event::kCounter, counter_track_of_.at({sample.location, sample.counter}))
        .real(event::kValue, sample.value);
    end_event(packets_, sample.time_ns);
  });
  flush(packets_);
  flush(last_packets_);
}

void PerfettoTrace::write_edge(const Edge& edge) {
  start_event(edge.is_enter ? event::kBegin : event::kEnd, track_of_.at(edge.location));
  if (edge.is_enter) {
    event_.number(event::kName, id_of(edge.path)).number(event::kCategory, id_of(edge.path));
    if (has_source_.at(edge.path)) event_.number(event::kSource, id_of(edge.path));
  }
  end_event(packets_, edge.time_ns);
}

void PerfettoTrace::write_mark(const Mark& mark, const Edge& edge) {
  start_event(event::kInstant, track_of_.at(edge.location))
      .number(event::kName, id_of(mark.name))
      .number(event::kCategory, id_of(mark.name));
  if (mark.flow != kNone)
    event_.fixed(mark.is_at_leave() ? event::kEndingFlow : event::kFlow, id_of(mark.flow));
  int64_t number = 0;
  for (const auto& [name, field] : kAnnotations) {
    const uint64_t id = id_of(number++);
    if (mark.*field == kNone) continue;
    event_.nested(event::kAnnotation,
                  Message().number(event::kAnnotationName, id).number(event::kAnnotationValue, mark.*field));
  }
  // Perfetto drops a flow whose end it meets first. It sorts by time, and then by the order in the file.
  if (std::pair(edge.time_ns, edge.position) < std::pair(mark.sent_ns, mark.sent_in)) {
    end_event(last_packets_, mark.sent_ns);
  } else {
    end_event(packets_, edge.time_ns);
  }
}

Message& PerfettoTrace::start_event(uint64_t type, uint64_t track) {
  return event_.clear().number(event::kType, type).number(event::kTrack, track);
}

void PerfettoTrace::end_event(Message& packets, int64_t time_ns) {
  packets.nested(kPacket, packet_.clear()
                              .number(packet::kTimestamp, time_ns)
                              .number(packet::kSequence, kOnlySequence)
                              .number(packet::kFlags, packet::kNeedsState)
                              .nested(packet::kEvent, event_));
  if (packets_.bytes().size() >= kBytesAtOnce) flush(packets_);
}

void PerfettoTrace::write_packet(uint32_t field, const Message& content) {
  packets_.nested(kPacket, packet_.clear().number(packet::kSequence, kOnlySequence).nested(field, content));
}

void PerfettoTrace::flush(Message& packets) {
  sink_(packets.bytes());
  packets.clear();
}

}  // namespace tracewind::exporting
