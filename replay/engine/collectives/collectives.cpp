#include "replay/engine/collectives/collectives.hpp"

namespace tracewind::replay {

Collectives::Collectives(const Plan& plan, Driver& driver, Library& library)
    : plan_(plan), exchanger_(driver, library), sizes_(plan) {
  parts_.reserve(plan.parts.size());
  for (size_t part = 0; part < plan.parts.size(); ++part) parts_.emplace_back(*this, part);
}

void Collectives::ListedPart::start(const Arrival& arrival) {
  if (collective().op == CollectiveOp::kSetup) {
    meet(arrival);
  } else if (collective().team != kNone) {
    exchanger().driver.delegate(index_, arrival, exchanger().library, request);
  } else {
    prepare_to_run(arrival);
    resume();
  }
}

Side Collectives::ListedPart::open(const Exchange& exchange) const {
  const Part& peer = collectives_.plan_.parts[collective().first_part + exchange.peer];
  const Part& from = exchange.is_send ? part() : peer;
  const Part& to = exchange.is_send ? peer : part();
  return exchanger().pairing.open({from.collective, from.rank, to.rank}, exchange.is_send, from.path,
                                  exchange.bytes);
}

void Collectives::ListedPart::meet(const Arrival& arrival) {
  const Collective& meeting = collective();
  if (++collectives_.arrivals_[part().collective] < meeting.size) return;
  collectives_.arrivals_.erase(part().collective);
  for (int64_t member = meeting.first_part; member < meeting.first_part + meeting.size; ++member) {
    collectives_.parts_[member].prepare_to_finish({arrival});
    exchanger().driver.resume_at(arrival.time_s, collectives_.parts_[member]);
  }
}

}  // namespace tracewind::replay
