// Charges each moment of a task's time to one cause. Every part is measured; none is what the others leave
// over.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "replay/engine/request.hpp"
#include "replay/engine/results.hpp"

namespace tracewind::replay {

struct BlockedCall {
  int64_t op;  // the first that it awaits
  double from_s, to_s;
  Arrival last_sender;  // of the messages that it receives
  Outcome outcome;
};

class Ledger {
 public:
  explicit Ledger(Results& results) : results_(results) {}

  BreakdownRow& account(int32_t lane, int32_t path);

  // As much of it is hidden as the rank was communicating meanwhile.
  static void charge_computation(BreakdownRow& account, int64_t duration_ns, double communicating_s);

  // A blocked call first waits: for its senders, then for any other partner. The rest goes to its flows.
  void charge_blocked(BreakdownRow& account, BlockedCall call);

  // Of each flow in the chain that released the call, the time that it would have taken alone is transfer,
  // and what follows is congestion. Between one flow's end and the next one's start, MPI itself is at work.
  void charge_flows(BreakdownRow& account, const BlockedCall& call);

 private:
  double charge_waits(BreakdownRow& account, const BlockedCall& call);

  Results& results_;
  std::unordered_map<int64_t, size_t> row_of_;
};

}  // namespace tracewind::replay
