// Carries transfers. A flow waits out its route's latency, then drains at its max-min rate. On a connection
// it also waits for the flows ahead of it.
#pragma once

#include <memory>
#include <vector>

#include "replay/engine/network/traffic.hpp"
#include "replay/engine/transfer.hpp"

namespace tracewind::replay {

class Network {
 public:
  virtual ~Network() = default;

  virtual void start(Transfer& transfer, double now_s) = 0;

  // Brings the rates up to date, and returns when the next flow starts to drain or ends.
  virtual double next_event_s(double now_s) = 0;

  // Handles the events that are due, and appends the transfers whose flows have ended.
  virtual void advance(double now_s, std::vector<Transfer*>& arrived) = 0;
};

// `precision` is the share by which the elapsed time may be off. With 0 the rates are exact. `rounds` is
// about how many flows follow one another.
std::unique_ptr<Network> make_network(Traffic& traffic, double precision, double rounds);

}  // namespace tracewind::replay
