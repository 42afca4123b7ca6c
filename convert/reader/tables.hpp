#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "convert/reader/openmp/rows.hpp"
#include "convert/reader/rows.hpp"

namespace tracewind::convert {

// Hands rows on in batches, so that memory does not grow with the trace.
template <class Row>
class Batches {
 public:
  using Sink = std::function<void(const std::vector<Row>&)>;

  explicit Batches(Sink sink) : sink_(std::move(sink)) {}

  void add(const Row& row) {
    rows_.push_back(row);
    if (rows_.size() == kRowsPerBatch) flush();
  }

  void flush() {
    sink_(rows_);
    rows_.clear();
  }

 private:
  static constexpr size_t kRowsPerBatch = 122'880;  // a row group of the store

  Sink sink_;
  std::vector<Row> rows_;
};

struct Tables {
  Batches<SpanRow> spans;
  Batches<MessageRow> sends;
  Batches<MessageRow> receives;
  Batches<FindingRow> findings;
  Batches<CollectiveRow> collectives;
  Batches<PeerBytesRow> peer_bytes;
  Batches<CharmNoteRow> charm_notes;
  Batches<RmaRow> rma;
  Batches<MetricRow> metrics;
  Batches<StretchRow> stretches;
  Batches<TaskRow> tasks;
  Batches<TaskEdgeRow> task_edges;
  Batches<StintRow> stints;
  Batches<SyncInputRow> sync_inputs;
  Batches<SyncWaitRow> sync_waits;
  Batches<LockRow> locks;
  Batches<DelayRow> delays;

  void flush() {
    spans.flush();
    sends.flush();
    receives.flush();
    findings.flush();
    collectives.flush();
    peer_bytes.flush();
    charm_notes.flush();
    rma.flush();
    metrics.flush();
    stretches.flush();
    tasks.flush();
    task_edges.flush();
    stints.flush();
    sync_inputs.flush();
    sync_waits.flush();
    locks.flush();
    delays.flush();
  }
};

}  // namespace tracewind::convert
