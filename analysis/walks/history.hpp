// What each location of a run did when, in the form that walks back through time need.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "store/none.hpp"

namespace tracewind::analysis {

// Locations are counted from 0 here, and each table is sorted by location and then by time.

// A location.
struct Lane {
  int32_t main_thread;  // of its rank; itself if there is none
  bool is_main;
  bool is_core;     // a main thread, or one that runs tasks
  int64_t stop_ns;  // a replay of some steps has no edge where a rank stops

  template <class Visit>
  static void columns(Visit visit) {
    visit("main_thread", &Lane::main_thread);
    visit("is_main", &Lane::is_main);
    visit("is_core", &Lane::is_core);
    visit("stop_ns", &Lane::stop_ns);
  }
};

// An Enter or a Leave, and the call path of the time that leads up to it.
struct Edge {
  int32_t location, path;
  int64_t time_ns;

  template <class Visit>
  static void columns(Visit visit) {
    visit("location", &Edge::location);
    visit("path", &Edge::path);
    visit("time_ns", &Edge::time_ns);
  }
};

// Time in which a location is blocked or idle, until another has done its part.
struct Wait {
  int32_t location, cause_location;
  int64_t start_ns, end_ns;

  template <class Visit>
  static void columns(Visit visit) {
    visit("location", &Wait::location);
    visit("cause_location", &Wait::cause_location);
    visit("start_ns", &Wait::start_ns);
    visit("end_ns", &Wait::end_ns);
  }
};

// Time that a call lost to congestion on a link.
struct Stall {
  int32_t location, link_id;
  int64_t start_ns, end_ns;

  template <class Visit>
  static void columns(Visit visit) {
    visit("location", &Stall::location);
    visit("link_id", &Stall::link_id);
    visit("start_ns", &Stall::start_ns);
    visit("end_ns", &Stall::end_ns);
  }
};

// The rows of a table, found by location and time.
template <class Row>
class ByLocation {
 public:
  ByLocation(std::vector<Row> rows, size_t locations) : rows_(std::move(rows)), firsts_(locations + 1) {
    for (const Row& row : rows_) ++firsts_[row.location + 1];
    for (size_t location = 0; location < locations; ++location) firsts_[location + 1] += firsts_[location];
  }

  size_t size() const { return rows_.size(); }
  const Row& operator[](int64_t index) const { return rows_[index]; }
  int64_t first(int32_t location) const { return firsts_[location]; }
  int64_t end(int32_t location) const { return firsts_[location + 1]; }

  // The location's first row whose `field` is after `time_ns`, or else its end.
  int64_t first_after(int32_t location, int64_t Row::* field, int64_t time_ns) const {
    const auto found = std::partition_point(rows_.begin() + first(location), rows_.begin() + end(location),
                                            [&](const Row& row) { return row.*field <= time_ns; });
    return found - rows_.begin();
  }

  // Calls `visit(index, start_ns, end_ns)` for the part of each wait or stall that lies in the interval.
  template <class Visit>
  void for_each_within(int32_t location, int64_t from_ns, int64_t to_ns, Visit visit) const {
    if (from_ns >= to_ns) return;
    for (int64_t index = first_after(location, &Row::end_ns, from_ns);
         index < end(location) && rows_[index].start_ns < to_ns; ++index) {
      visit(index, std::max(rows_[index].start_ns, from_ns), std::min(rows_[index].end_ns, to_ns));
    }
  }

 private:
  std::vector<Row> rows_;
  std::vector<int64_t> firsts_;
};

struct History {
  std::vector<Lane> lanes;
  ByLocation<Edge> edges;
  ByLocation<Wait> waits;
  ByLocation<Stall> stalls;

  size_t locations() const { return lanes.size(); }

  // Calls `visit(path, start_ns, end_ns)` for each stretch between two edges, as far as it is in the
  // interval.
  template <class Visit>
  void for_each_stretch(int32_t location, int64_t from_ns, int64_t to_ns, Visit visit) const {
    const int64_t first =
        std::max(edges.first_after(location, &Edge::time_ns, from_ns), edges.first(location) + 1);
    for (int64_t edge = first; edge < edges.end(location) && edges[edge - 1].time_ns < to_ns; ++edge) {
      const int64_t start_ns = std::max(edges[edge - 1].time_ns, from_ns);
      const int64_t end_ns = std::min(edges[edge].time_ns, to_ns);
      if (end_ns > start_ns) visit(edges[edge].path, start_ns, end_ns);
    }
  }

  // The same, for all the time in which the location runs.
  template <class Visit>
  void for_each_stretch(int32_t location, Visit visit) const {
    for_each_stretch(location, 0, lanes[location].stop_ns, visit);
  }
};

}  // namespace tracewind::analysis
