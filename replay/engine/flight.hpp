// A flow that has ended, and behind it the chain of flows that it had to wait for. The ledger follows a chain
// back. A flight lives only while a chain leads to it.
#pragma once

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <cstdint>
#include <utility>

#include "replay/engine/stock.hpp"
#include "replay/engine/time.hpp"

namespace tracewind::replay {

class Flight {
 public:
  using Shared = boost::intrusive_ptr<Flight>;

  static Shared make(int64_t flow, double start_s, double ideal_end_s, double end_s, Shared before) {
    Flight& flight = stock().take();
    flight.flow = flow;
    flight.start_ns = to_ns(start_s);
    flight.ideal_end_ns = to_ns(ideal_end_s);
    flight.end_s = end_s;
    flight.before = std::move(before);
    return &flight;
  }

  // Takes the place of the flight before it too, and keeps the sums of their transfer, their congestion and
  // the gaps. That is right for a call that is charged with both flights in full, or with neither.
  void absorb_before() {
    const int64_t landed_ns = to_ns(before->end_s);
    start_ns = before->start_ns + (start_ns - landed_ns);
    ideal_end_ns -= landed_ns - before->ideal_end_ns;
    before = before->before;
  }

  int64_t flow = 0;
  int64_t start_ns = 0;
  int64_t ideal_end_ns = 0;  // had it been alone on its route
  double end_s = 0;
  Shared before;

 private:
  // Never freed, since its flights point at one another.
  static Stock<Flight>& stock() {
    static auto* const flights = new Stock<Flight>;
    return *flights;
  }

  friend void intrusive_ptr_add_ref(Flight* flight) { ++flight->holders_; }
  // A loop, because a chain can be longer than the stack is deep.
  friend void intrusive_ptr_release(Flight* flight) {
    for (; flight != nullptr && --flight->holders_ == 0; flight = flight->before.detach())
      stock().give_back(*flight);
  }

  int64_t holders_ = 0;
};

}  // namespace tracewind::replay
