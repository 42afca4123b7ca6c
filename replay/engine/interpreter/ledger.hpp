// Charges each moment of a task's time to one cause. Every part is measured; none is what the others leave
// over.
#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "replay/engine/results.hpp"
#include "replay/engine/time.hpp"
#include "replay/engine/transfer.hpp"

namespace tracewind::replay {

class Ledger {
 public:
  explicit Ledger(std::vector<BreakdownRow>& rows) : rows_(rows) {}

  BreakdownRow& account(int32_t task, int32_t path) {
    const auto [entry, is_new] = row_of_.try_emplace((int64_t{task} << 32) + path, rows_.size());
    if (is_new) rows_.push_back({task, path});
    return rows_[entry->second];
  }

  // A blocked call first waits for its last partner. The rest goes to the chain of flows that released it: of
  // each flow, the time that it would have taken alone is transfer, and what follows is congestion. Between
  // one flow's end and the next one's start, MPI itself is at work.
  static void charge_blocked(BreakdownRow& account, double from_s, double to_s, const Outcome& outcome) {
    const double arrived_s = std::max(from_s, outcome.partners_arrived_s);
    const auto after_arrival_ns = [&](double time_s) { return to_ns(std::max(time_s, arrived_s)); };
    account.wait_ns += to_ns(arrived_s) - to_ns(from_s);
    double next_start_s = to_s;
    for (const Transfer* flow = outcome.last_flow; flow != nullptr && flow->end_s > arrived_s;
         flow = flow->origin.last_flow) {
      account.transfer_ns += after_arrival_ns(flow->ideal_end_s) - after_arrival_ns(flow->start_s);
      account.congestion_ns += after_arrival_ns(flow->end_s) - after_arrival_ns(flow->ideal_end_s);
      account.overhead_ns += after_arrival_ns(next_start_s) - after_arrival_ns(flow->end_s);
      next_start_s = flow->start_s;
    }
    account.overhead_ns += after_arrival_ns(next_start_s) - to_ns(arrived_s);
  }

 private:
  std::vector<BreakdownRow>& rows_;
  std::unordered_map<int64_t, size_t> row_of_;
};

}  // namespace tracewind::replay
