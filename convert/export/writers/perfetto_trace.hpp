// A Perfetto trace of track events: a slice for each span, and an instant for each end of a communication.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "convert/export/writers/protobuf.hpp"
#include "convert/export/writers/timeline.hpp"

namespace tracewind::exporting {

// An instant in a call. Any field from `flow` on may be none.
struct Mark {
  int64_t span;
  int32_t name;
  int64_t flow;
  int64_t sent_in, sent_ns;  // of a receive: the span and the time at which its flow starts
  int64_t peer, root, bytes, tag, comm;

  bool is_at_leave() const { return sent_in != kNone; }

  template <class Visit>
  static void columns(Visit visit) {
    visit("span", &Mark::span);
    visit("name", &Mark::name);
    visit("flow", &Mark::flow);
    visit("sent_in", &Mark::sent_in);
    visit("sent_ns", &Mark::sent_ns);
    visit("peer", &Mark::peer);
    visit("root", &Mark::root);
    visit("bytes", &Mark::bytes);
    visit("tag", &Mark::tag);
    visit("comm", &Mark::comm);
  }
};

class PerfettoTrace {
 public:
  using Sink = std::function<void(const std::string&)>;

  // All tracks lie in one group, in the order in which they are added. The file starts with its description.
  PerfettoTrace(Sink sink, const std::string& title, const std::string& description);

  void add_track(int64_t location, const std::string& name);
  void add_counter_track(int64_t location, int32_t counter, const std::string& name, const std::string& unit);
  // Names a path's slices, or marks. They are numbered together, from 0.
  void add_name(int32_t number, const std::string& name, const std::string& category);
  void add_source(int32_t path, const std::string& function, const std::string& file, uint32_t line);

  void write_events(const nanobind::iterable& edges, const nanobind::iterable& marks,
                    const nanobind::iterable& samples);

 private:
  Message next_track(const std::string& name);
  void write_edge(const Edge& edge);
  void write_mark(const Mark& mark, const Edge& edge);
  Message& start_event(uint64_t type, uint64_t track);
  void end_event(Message& packets, int64_t time_ns);
  void write_packet(uint32_t field, const Message& content);
  void flush(Message& packets);

  Sink sink_;
  uint64_t tracks_ = 0;
  std::unordered_map<int64_t, uint64_t> track_of_;
  std::map<std::pair<int64_t, int32_t>, uint64_t> counter_track_of_;
  std::vector<bool> has_source_;
  Message packets_, last_packets_, packet_, event_;
};

}  // namespace tracewind::exporting
