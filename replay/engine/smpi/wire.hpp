// What decides how long one of SMPI's flows takes: our fast network, or SimGrid's own solver as the
// reference.
#pragma once

#include <memory>

#include "replay/engine/network/passage.hpp"
#include "replay/engine/results.hpp"
#include "replay/engine/smpi/compat.hpp"

namespace tracewind::replay {

// For each flow that it starts, SimGrid leads to the first three of these, in their order.
class Wire {
 public:
  virtual ~Wire() = default;

  virtual void describe(const Passage& passage, compat::SimgridRoute& links, double& latency_s) = 0;
  // Returns the bandwidth factor. The flow has the passage's bytes, whatever SMPI takes it to have.
  virtual double carry(const Passage& passage, compat::Action& flow) = 0;
  virtual double latency_factor(const Passage& passage) const = 0;

  virtual double next_event_s(double now_s) = 0;
  virtual void advance(double now_s) = 0;
};

std::unique_ptr<Wire> make_fast_wire(const platforms::Fabric& fabric, Results& results);
std::unique_ptr<Wire> make_reference_wire(const platforms::Fabric& fabric);

}  // namespace tracewind::replay
