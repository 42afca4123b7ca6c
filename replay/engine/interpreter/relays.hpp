// Runs the plan's relays: transfers that leave by themselves, once they are issued and all before them have
// arrived.
#pragma once

#include <cstdint>
#include <vector>

#include "replay/engine/driver.hpp"
#include "replay/engine/interpreter/syncs.hpp"
#include "replay/engine/library.hpp"
#include "replay/engine/plan.hpp"
#include "replay/engine/results.hpp"

namespace tracewind::replay {

class Relays {
 public:
  Relays(const Plan& plan, Driver& driver, const Library& library, Syncs& syncs);

  void issue(int64_t relay, const Arrival& issued) { relays_[relay].satisfy({issued}); }
  Request& request(int64_t relay) { return relays_[relay].arrival; }
  const Transfer& transfer(int64_t relay) const { return relays_[relay].transfer; }
  std::vector<RelayRow> rows() const;

 private:
  class RelayRun final : public Waiter {
   public:
    RelayRun(Relays& relays, int64_t index) : relays_(relays), index_(index) {}

    // Counts off one thing that it waits for, and leaves after the last.
    void satisfy(const Outcome& outcome);
    void resume() override;

    int32_t unsatisfied = 0;
    Request arrival;
    Transfer transfer;

   private:
    Relays& relays_;
    int64_t index_;
  };

  const Plan& plan_;
  Driver& driver_;
  Syncs& syncs_;
  std::vector<RelayRun> relays_;
};

}  // namespace tracewind::replay
