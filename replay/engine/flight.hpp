// A flow that has ended, and behind it the chain of flows that it had to wait for. The ledger follows a chain
// back. Chains merge, and a flight lives only while one leads to it, so few of a long collective's are kept.
#pragma once

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <cstdint>
#include <utility>

#include "replay/engine/stock.hpp"

namespace tracewind::replay {

class Flight {
 public:
  using Shared = boost::intrusive_ptr<Flight>;

  static Shared make(int64_t flow, double start_s, double ideal_end_s, double end_s, Shared before) {
    Flight& flight = stock().take();
    flight.flow = flow;
    flight.start_s = start_s;
    flight.ideal_end_s = ideal_end_s;
    flight.end_s = end_s;
    flight.before = std::move(before);
    return &flight;
  }

  int64_t flow = 0;
  double start_s = 0;
  double ideal_end_s = 0;  // had it been alone on its route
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
