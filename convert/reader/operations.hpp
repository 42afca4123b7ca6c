// Joins the start of each MPI operation to its completion, which may come in another call or on another
// thread.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#include "convert/reader/call_stack.hpp"
#include "convert/reader/tables.hpp"
#include "convert/reader/turns.hpp"

namespace tracewind::convert {

// Which of an operation's two records says what it communicates: a send's start, any other's completion.
enum class DescribedBy : uint8_t { kStart, kCompletion };

// The operations of one kind.
template <class Row>
class Operations {
 public:
  Operations(Batches<Row>& table, DescribedBy described_by) : table_(table), described_by_(described_by) {}

  // Starts and completes in `call`.
  void run(Row row, const Call& call) {
    stamp_start(row, call);
    stamp_completion(row, call);
    completing_.push_back({row, std::nullopt});
  }

  // Starts in `call`, and the trace will not say when it completes.
  void detach(Row row, const Call& call) {
    stamp_start(row, call);
    write(row);
  }

  void start(uint64_t request, Row row, const Call& call) {
    stamp_start(row, call);
    const auto [entry, is_new] = open_.try_emplace(request, row);
    if (!is_new) stray_starts_[request].push_back(std::exchange(entry->second, row));
  }

  void complete(uint64_t request, Row row, const Call& call) {
    stamp_completion(row, call);
    const auto started = open_.find(request);
    if (started == open_.end()) {
      completing_.push_back({row, request});
      return;
    }
    completing_.push_back({join(started->second, row), std::nullopt});
    open_.erase(started);
  }

  void cancel(uint64_t request) { open_.erase(request); }

  // Operations are written when the call that completes them returns, as only then is its end known.
  void end_call(int64_t span, int64_t end_ns) {
    if (completing_.empty()) return;
    const auto own = std::find_if(completing_.begin(), completing_.end(),
                                  [&](const Completion& each) { return each.row.done_span == span; });
    for (auto each = own; each != completing_.end(); ++each) {
      each->row.done_end_ns = end_ns;
      if (const std::optional<uint64_t> request = each->stray_request) {
        stray_completions_[*request].push_back(each->row);
      } else {
        write(each->row);
      }
    }
    completing_.erase(own, completing_.end());
  }

  void end_thread() {
    for (const auto& [request, row] : open_) stray_starts_[request].push_back(row);
    open_.clear();
  }

  // Pairs what one thread started and another completed. Requests belong to the rank.
  void end_rank() {
    for (auto& [request, starts] : stray_starts_) {
      std::vector<Row>& completions = stray_completions_[request];
      sort_by(starts, &Row::start_ns);
      sort_by(completions, &Row::done_start_ns);
      const size_t paired = std::min(starts.size(), completions.size());
      for (size_t i = 0; i < paired; ++i) write(join(starts[i], completions[i]));
      for (size_t i = paired; i < starts.size(); ++i) {
        if (described_by_ == DescribedBy::kStart) write(starts[i]);
      }
      never_completed += static_cast<int64_t>(starts.size() - paired);
      completions.resize(completions.size() - paired);
    }
    for (const auto& [request, left] : stray_completions_) never_started += static_cast<int64_t>(left.size());
    stray_starts_.clear();
    stray_completions_.clear();
  }

  Turns turns;
  int64_t never_completed = 0;
  int64_t never_started = 0;

 private:
  struct Completion {
    Row row;
    std::optional<uint64_t> stray_request;  // set if this thread did not start it
  };

  void write(Row row) {
    if constexpr (std::is_same_v<Row, MessageRow>) turns.number(row);
    table_.add(row);
  }

  void stamp_start(Row& row, const Call& call) {
    row.order = started_++;
    row.location = call.location;
    row.span = call.span;
    row.path = call.path;
    row.start_ns = call.start.wall_ns;
  }

  static void stamp_completion(Row& row, const Call& call) {
    row.done_location = call.location;
    row.done_span = call.span;
    row.done_path = call.path;
    row.done_start_ns = call.start.wall_ns;
  }

  Row join(const Row& start, const Row& completion) const {
    Row row = described_by_ == DescribedBy::kStart ? start : completion;
    if constexpr (std::is_same_v<Row, MessageRow>) row.probe_span = start.probe_span;
    if constexpr (std::is_same_v<Row, CollectiveRow>) row.series = start.series;
    row.order = start.order;
    row.location = start.location;
    row.span = start.span;
    row.path = start.path;
    row.start_ns = start.start_ns;
    row.done_location = completion.done_location;
    row.done_span = completion.done_span;
    row.done_path = completion.done_path;
    row.done_start_ns = completion.done_start_ns;
    row.done_end_ns = completion.done_end_ns;
    return row;
  }

  static void sort_by(std::vector<Row>& rows, int64_t Row::* time_ns) {
    std::stable_sort(rows.begin(), rows.end(),
                     [&](const Row& a, const Row& b) { return a.*time_ns < b.*time_ns; });
  }

  Batches<Row>& table_;
  DescribedBy described_by_;
  int64_t started_ = 0;
  std::unordered_map<uint64_t, Row> open_;
  std::vector<Completion> completing_;
  std::map<uint64_t, std::vector<Row>> stray_starts_;
  std::map<uint64_t, std::vector<Row>> stray_completions_;
};

}  // namespace tracewind::convert
