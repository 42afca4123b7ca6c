#include "replay/engine/interpreter/relays.hpp"

#include <algorithm>

namespace tracewind::replay {

Relays::Relays(const Plan& plan, Driver& driver, Syncs& syncs) : plan_(plan), driver_(driver), syncs_(syncs) {
  relays_.reserve(plan.relays.size());
  for (const Relay& relay : plan.relays) {
    relays_.emplace_back(*this, relays_.size()).unsatisfied = relay.issued_in == kNone ? 0 : 1;
  }
  for (const Dependency& dependency : plan.dependencies) ++relays_[dependency.after].unsatisfied;
}

std::vector<RelayRow> Relays::rows() const {
  std::vector<RelayRow> rows;
  rows.reserve(relays_.size());
  for (const RelayRun& relay : relays_) rows.push_back({relay.flow()});
  return rows;
}

void Relays::RelayRun::satisfy(const Outcome& outcome) {
  outcome_.merge(outcome);
  if (--unsatisfied > 0) return;
  const Relay& relay = relays_.plan_.relays[index_];
  Driver& driver = relays_.driver_;
  if (relay.sender == kNone) {
    // Through the driver, so that a long chain of joins does not become a deep recursion.
    driver.resume_at(driver.now_s(), *this);
    return;
  }
  transfer_.message = relay.message;
  transfer_.sender = relay.sender;
  transfer_.receiver = relay.receiver;
  transfer_.path = relay.path;
  transfer_.bytes = relay.bytes;
  transfer_.new_node = relay.new_node;
  transfer_.note_send(outcome_);
  driver.receive(transfer_);
  driver.send(transfer_);
  await(transfer_.receive);
}

void Relays::RelayRun::resume() {
  const std::vector<Dependency>& dependencies = relays_.plan_.dependencies;
  auto next = std::partition_point(dependencies.begin(), dependencies.end(),
                                   [&](const Dependency& dependency) { return dependency.before < index_; });
  for (; next != dependencies.end() && next->before == index_; ++next)
    relays_.relays_[next->after].satisfy(outcome_);
  if (const int64_t sync = relays_.plan_.relays[index_].sync; sync != kNone)
    relays_.syncs_.signal(sync, outcome_);
  arrival.complete(outcome_);
}

}  // namespace tracewind::replay
