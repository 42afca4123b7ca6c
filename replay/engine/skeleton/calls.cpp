#include "replay/engine/skeleton/calls.hpp"

namespace tracewind::replay {

Calls::Part* Calls::start(const Statement& collective, int32_t rank, const Arrival& arrival) {
  const Communicators& communicators = partners_.communicators_of(collective);
  const auto [group, comm_rank] = communicators.seats[rank];
  if (group == kNone) return nullptr;
  const SortedLists::List members = communicators.members[group];
  Part& part = parts_.take();
  part.exchanger_ = &exchanger_;
  part.instance_ =
      &instances_.try_emplace({arrival.op, members[0]}, program_, collective, arrival.op, members)
           .first->second;
  part.rank_ = rank;
  part.comm_rank_ = comm_rank;
  part.prepare_to_run(arrival);
  part.resume();
  return &part;
}

void Calls::finish(Part& part) {
  Instance& instance = *part.instance_;
  if (--instance.unfinished == 0) instances_.erase({instance.visit, instance.members[0]});
  part.request = {};
  part.outcome_ = {};  // which lets go of its flights
  parts_.give_back(part);
}

Side Calls::Part::open(const Exchange& exchange) const {
  const int32_t peer = instance_->members[exchange.peer];
  const Address address{instance_->visit, exchange.is_send ? rank_ : peer, exchange.is_send ? peer : rank_};
  return exchanger_->pairing.open(address, exchange.is_send, instance_->statement.send_path, exchange.bytes);
}

}  // namespace tracewind::replay
