// Waiting for things to complete, and remembering what held them up.
#pragma once

#include <cstdint>

#include "replay/engine/flight.hpp"
#include "store/none.hpp"

namespace tracewind::replay {

// A task's coming to an operation that others may be waiting for.
struct Arrival {
  double time_s = 0;
  int64_t op = kNone;

  void keep_later(const Arrival& other) {
    if (other.time_s > time_s) *this = other;
  }
};

// Why something completed when it did.
struct Outcome {
  Arrival last_partner;                // of the ranks that it depends on
  Flight::Shared last_flow = nullptr;  // the last to end of the flows that it depends on

  void merge(const Outcome& other) {
    last_partner.keep_later(other.last_partner);
    if (other.last_flow && (!last_flow || other.last_flow->end_s > last_flow->end_s))
      last_flow = other.last_flow;
  }
};

class Request;

class Waiter {
 public:
  virtual ~Waiter() = default;

  // Called when the last awaited request completes, or when a timer runs out.
  virtual void resume() = 0;

 protected:
  void await(Request& request);
  bool is_waiting() const { return pending_ > 0; }

  Outcome outcome_;  // of all that was awaited

 private:
  friend class Request;

  int64_t pending_ = 0;
};

class Request {
 public:
  bool is_complete() const { return outcome_ != nullptr; }
  Arrival last_partner() const { return is_complete() ? outcome_->last_partner : Arrival{}; }
  const Waiter* waiter() const { return waiter_; }

  // `outcome` must stay as it is for as long as the request can be awaited.
  void complete(const Outcome& outcome) {
    outcome_ = &outcome;
    if (waiter_ == nullptr) return;
    waiter_->outcome_.merge(outcome);
    if (--waiter_->pending_ == 0) waiter_->resume();
  }
  void complete(Outcome&&) = delete;

  // Nothing has held it up.
  void complete_freely() {
    static const Outcome kUnhindered;
    complete(kUnhindered);
  }

 private:
  friend class Waiter;

  Waiter* waiter_ = nullptr;
  const Outcome* outcome_ = nullptr;
};

inline void Waiter::await(Request& request) {
  if (request.is_complete()) {
    outcome_.merge(*request.outcome_);
  } else {
    request.waiter_ = this;
    ++pending_;
  }
}

}  // namespace tracewind::replay
