// A driver without SimGrid or actors, for more ranks than SMPI holds. It makes its calls in the order of
// SMPI's driver, so both start the same flows at the same times.
#pragma once

#include <cstdint>
#include <vector>

#include "replay/engine/driver.hpp"
#include "replay/engine/network/network.hpp"
#include "replay/engine/timers.hpp"

namespace tracewind::replay {

class DirectDriver final : public Driver {
 public:
  explicit DirectDriver(Network& network) : network_(network) {}

  double now_s() const override { return now_s_; }
  void resume_at(double time_s, Waiter& waiter) override { timers_.set(time_s, waiter); }
  void resume_when_settled(Waiter& waiter) override { settling_.push_back(&waiter); }
  void send(Transfer& transfer) override { calls_.push_back({Step::kSend, &transfer}); }
  void receive(Transfer& transfer) override { calls_.push_back({Step::kReceive, &transfer}); }
  void delegate(int64_t part, const Arrival& arrival, Library& library, Request& request) override;
  void run() override;

 private:
  enum class Step : uint8_t { kSend, kReceive, kFinishSend, kFinishReceive };

  struct Call {
    Step step;
    Transfer* transfer;
  };

  void advance_to(double time_s);
  void make_calls();
  void make(Step step, Transfer& transfer);

  Network& network_;
  double now_s_ = 0;
  Timers timers_;
  std::vector<Waiter*> settling_;
  std::vector<Call> calls_, calls_being_made_;
  std::vector<Transfer*> arrived_;
};

}  // namespace tracewind::replay
