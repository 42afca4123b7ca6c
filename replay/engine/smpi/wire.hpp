// What decides how long one of SMPI's flows takes: our fast network, or SimGrid's own solver as the
// reference.
#pragma once

#include <memory>

#include "replay/engine/network/network.hpp"
#include "replay/engine/smpi/compat.hpp"

namespace tracewind::replay {

// For each flow that it starts, SimGrid leads to the first three of these, in their order.
class Wire {
 public:
  virtual ~Wire() = default;

  virtual void describe(Transfer& transfer, compat::SimgridRoute& links, double& latency_s) = 0;
  // Returns the bandwidth factor. The flow has the transfer's bytes, whatever SMPI takes it to have.
  virtual double carry(const Transfer& transfer, compat::Action& flow) = 0;
  virtual double latency_factor(const Transfer& transfer) const = 0;
  virtual void note_end(Transfer& transfer) = 0;

  virtual double next_event_s(double now_s) = 0;
  virtual void advance(double now_s) = 0;
};

std::unique_ptr<Wire> make_fast_wire(Network& network);
std::unique_ptr<Wire> make_reference_wire(Traffic& traffic);

}  // namespace tracewind::replay
