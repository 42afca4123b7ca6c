#include "replay/engine/direct_driver.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace tracewind::replay {

void DirectDriver::delegate(int64_t, const Arrival&, Library&, Request&) {
  throw std::logic_error("SMPI's algorithms need SMPI's driver");
}

void DirectDriver::run() {
  for (;; make_calls()) {
    const double next_s = std::min(timers_.next_s(), network_.next_event_s(now_s_));
    if (!settling_.empty() && next_s > now_s_ + kSimultaneousS) {
      for (Waiter* waiter : std::exchange(settling_, {})) waiter->resume();
      timers_.fire(now_s_);
    } else if (next_s == kNever) {
      return;
    } else {
      advance_to(next_s);
    }
  }
}

void DirectDriver::advance_to(double time_s) {
  check_horizon(time_s);
  now_s_ = std::max(now_s_, time_s);
  arrived_.clear();
  network_.advance(now_s_, arrived_);
  for (Transfer* transfer : arrived_) {
    transfer->has_arrived = true;
    if (!transfer->is_eager) calls_.push_back({Step::kFinishSend, transfer});
    if (transfer->is_received) calls_.push_back({Step::kFinishReceive, transfer});
  }
  timers_.fire(now_s_);
}

void DirectDriver::make_calls() {
  while (!calls_.empty()) {
    calls_being_made_.swap(calls_);
    for (const Call& call : calls_being_made_) make(call.step, *call.transfer);
    calls_being_made_.clear();
  }
}

void DirectDriver::make(Step step, Transfer& transfer) {
  switch (step) {
    case Step::kSend:
      transfer.is_sent = true;
      if (transfer.is_eager || transfer.is_received) network_.start(transfer, now_s_);
      break;
    case Step::kReceive:
      transfer.is_received = true;
      if (transfer.has_arrived) {
        transfer.complete_receive();
      } else if (transfer.is_sent && !transfer.is_eager) {
        network_.start(transfer, now_s_);
      }
      break;
    case Step::kFinishSend:
      transfer.complete_send();
      break;
    case Step::kFinishReceive:
      transfer.complete_receive();
  }
}

}  // namespace tracewind::replay
