// Follows the flows' rates, and records which links held which flows back, and when links were full.
//
// A flow at a third of the rate that it would have alone loses two thirds of each second, to the link that
// sets its rate. So its losses add up to its lateness.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "platforms/topology/fabric.hpp"
#include "replay/engine/network/passage.hpp"
#include "replay/engine/network/traffic.hpp"

namespace tracewind::replay {

class Contention {
 public:
  using FlowId = int32_t;  // small, and free again once the flow has ended

  explicit Contention(Traffic& traffic) : traffic_(traffic) {}

  void start(FlowId id, const Transfer& transfer, const std::vector<LinkUse>& links,
             double alone_bytes_per_s);
  // The time behind other flows of its connection is lost to its narrowest link.
  void queue_up(FlowId id, platforms::LinkId narrowest, double now_s);
  void drain(FlowId id, double bytes_per_s, platforms::LinkId bottleneck, double now_s);
  void end(FlowId id, double now_s);

 private:
  struct Flow {
    const Transfer* transfer = nullptr;
    std::vector<LinkUse> links;
    double alone_bytes_per_s = 0;
    double bytes_per_s = 0;
    platforms::LinkId bottleneck = kNone;
    double since_s = 0;
    std::vector<std::pair<platforms::LinkId, double>> lost_s;
  };
  struct Link {
    int64_t flows = 0;
    double bytes_per_s = 0;
    double since_s = 0;
  };

  static void book_loss(Flow& flow, double now_s);
  void set_rate(Flow& flow, double bytes_per_s, double now_s);
  double capacity_of(platforms::LinkId link) const { return traffic_.fabric().capacity_of(link).bytes_per_s; }

  Traffic& traffic_;
  std::vector<Flow> flows_;
  std::vector<Link> links_;
};

}  // namespace tracewind::replay
