// A run's timeline as both writers take it: sorted rows, which Python hands over a batch at a time.
#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>
#include <vector>

#include "store/columns.hpp"
#include "store/none.hpp"

namespace tracewind::exporting {

// An Enter or a Leave.
struct Edge {
  int64_t position, location, time_ns, cpu_ns;
  int32_t path;
  bool is_enter;

  template <class Visit>
  static void columns(Visit visit) {
    visit("position", &Edge::position);
    visit("location", &Edge::location);
    visit("time_ns", &Edge::time_ns);
    visit("cpu_ns", &Edge::cpu_ns);
    visit("path", &Edge::path);
    visit("is_enter", &Edge::is_enter);
  }
};

struct Sample {
  int64_t location, time_ns;
  int32_t counter;
  double value;

  template <class Visit>
  static void columns(Visit visit) {
    visit("location", &Sample::location);
    visit("time_ns", &Sample::time_ns);
    visit("counter", &Sample::counter);
    visit("value", &Sample::value);
  }
};

template <class Row>
class Stream {
 public:
  explicit Stream(const nanobind::iterable& batches) : batches_(nanobind::iter(batches)) {}

  // Null at the end. The row lasts until the first call after `pop`.
  const Row* peek() {
    while (next_ == rows_.size()) {
      const nanobind::object batch = nanobind::steal(PyIter_Next(batches_.ptr()));
      if (PyErr_Occurred() != nullptr) throw nanobind::python_error();
      if (!batch.is_valid()) return nullptr;
      rows_ = to_rows<Row>(batch);
      next_ = 0;
    }
    return &rows_[next_];
  }

  void pop() { ++next_; }

  template <class Condition, class Action>
  void take_while(Condition holds, Action action) {
    for (const Row* row = peek(); row != nullptr && holds(*row); pop(), row = peek()) action(*row);
  }

 private:
  nanobind::object batches_;
  std::vector<Row> rows_;
  size_t next_ = 0;
};

// Rows that lie in spans, sorted by `span`. Each belongs to its span's Leave if `is_at_leave`, else to its
// Enter.
template <class Row>
class RowsInSpans {
 public:
  explicit RowsInSpans(const nanobind::iterable& batches) : rows_(batches) {}

  // Must see every edge in turn. Rows of a span that the run does not hold are dropped.
  template <class Action>
  void take_at(const Edge& edge, Action action) {
    if (!edge.is_enter) {
      const size_t first = held_before_.at(held_before_.size() - 1);
      for (size_t index = first; index < held_.size(); ++index) action(held_[index]);
      held_.resize(first);
      held_before_.pop_back();
      return;
    }
    held_before_.push_back(held_.size());
    rows_.take_while([&](const Row& row) { return row.span <= edge.position; },
                     [&](const Row& row) {
                       if (row.span == edge.position) row.is_at_leave() ? held_.push_back(row) : action(row);
                     });
  }

 private:
  Stream<Row> rows_;
  std::vector<Row> held_;
  std::vector<size_t> held_before_;  // for each open span
};

}  // namespace tracewind::exporting
