#include "replay/engine/interpreter/ledger.hpp"

#include <algorithm>

#include "replay/engine/time.hpp"

namespace tracewind::replay {

BreakdownRow& Ledger::account(int32_t lane, int32_t path) {
  const auto [entry, is_new] = row_of_.try_emplace((int64_t{lane} << 32) + path, results_.breakdown.size());
  if (is_new) results_.breakdown.push_back({lane, path});
  return results_.breakdown[entry->second];
}

void Ledger::charge_blocked(BreakdownRow& account, BlockedCall call) {
  call.from_s = charge_waits(account, call);
  charge_flows(account, call);
}

void Ledger::charge_computation(BreakdownRow& account, int64_t duration_ns, double communicating_s) {
  account.compute_ns += duration_ns;
  account.hidden_ns += std::min(to_ns(communicating_s), duration_ns);
}

void Ledger::charge_flows(BreakdownRow& account, const BlockedCall& call) {
  const double arrived_s = call.from_s;
  const int64_t arrived_ns = to_ns(arrived_s);
  int64_t next_start_ns = std::max(to_ns(call.to_s), arrived_ns);
  for (const Flight* flow = call.outcome.last_flow.get(); flow != nullptr && flow->end_s > arrived_s;
       flow = flow->before.get()) {
    const int64_t start_ns = std::max(flow->start_ns, arrived_ns);
    const int64_t due_ns = std::max(flow->ideal_end_ns, arrived_ns);
    const int64_t end_ns = to_ns(flow->end_s);
    account.transfer_ns += due_ns - start_ns;
    account.congestion_ns += end_ns - due_ns;
    account.overhead_ns += next_start_ns - end_ns;
    if (end_ns > due_ns && results_.keeps_rows)
      results_.stalls.push_back({call.op, flow->flow, account.path, due_ns, end_ns});
    next_start_ns = start_ns;
  }
  account.overhead_ns += next_start_ns - arrived_ns;
}

// Returns when the waiting is over.
double Ledger::charge_waits(BreakdownRow& account, const BlockedCall& call) {
  double until_s = call.from_s;
  for (const Arrival& partner : {call.last_sender, call.outcome.last_partner}) {
    const int64_t wait_ns = to_ns(partner.time_s) - to_ns(until_s);
    if (wait_ns > 0) {
      account.wait_ns += wait_ns;
      if (results_.keeps_rows)
        results_.waits.push_back({call.op, partner.op, account.path, to_ns(until_s), wait_ns});
    }
    until_s = std::max(until_s, partner.time_s);
  }
  return until_s;
}

}  // namespace tracewind::replay
