// Max-min fair rates, kept up to date as flows come and go.
//
// Each link has a level: the rate that it grants a flow that would take more, or infinity if it is not full.
// A flow's rate is the lowest level on its route. A change makes only the links that it touches stale, and
// spreads only while levels really move. Once no link is stale, every flow has a full link on which no flow
// is faster, which defines max-min fairness. The lowest level is right after two sweeps and stays so, then
// the next lowest, and so on (Charny, Clark and Jain, 1995).
//
// A flow may load a link by more or less than its rate, which is how weights and acknowledgements come in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <utility>
#include <vector>

#include "store/none.hpp"

namespace tracewind::replay {

class MaxMinSolver {
 public:
  using FlowId = int32_t;
  using LinkId = int32_t;
  using Load = std::pair<LinkId, double>;  // what a rate of one takes of the link

  // Links count from 0, in the order in which they are added.
  void add_link(double capacity);
  size_t link_count() const { return links_.size(); }

  // The caller chooses ids, small and not in use. No flow is faster than its `ceiling`.
  void add_flow(FlowId id, const std::vector<Load>& loads, double ceiling);
  void remove_flow(FlowId id);

  // Returns the flows whose rates or bottlenecks may have changed. The list holds until the next call.
  const std::vector<FlowId>& solve();
  double rate(FlowId id) const { return flows_[id].limits.lowest; }
  // kNone, if the flow is as fast as it would be alone.
  LinkId bottleneck(FlowId id) const { return flows_[id].limits.bottleneck; }

 private:
  static constexpr double kUnlimited = std::numeric_limits<double>::infinity();

  // A flow's two lowest levels.
  struct Limits {
    double lowest = kUnlimited;
    double second = kUnlimited;
    LinkId bottleneck = kNone;

    // What the flow would take of `link`, were that link no limit.
    double demand_on(LinkId link) const { return link == bottleneck ? second : lowest; }
  };
  // A link's members and a flow's crossings point at each other, so that a flow leaves in constant time.
  struct Member {
    FlowId flow;
    uint32_t crossing;
    double load;
  };
  struct Crossing {
    LinkId link;
    uint32_t member;
  };
  struct Demand {
    double rate;
    double load;
  };
  struct Link {
    double capacity = 0;
    double level = kUnlimited;
    bool is_stale = false;
    std::vector<Member> members;
  };
  struct Flow {
    std::vector<Crossing> crossings;
    double ceiling = kUnlimited;
    Limits limits;
    bool is_changed = false;
  };

  void mark_stale(LinkId id);
  void mark_changed(FlowId id);
  double fair_level(LinkId id);
  Limits limits_of(const Flow& flow) const;
  void follow_level(FlowId id);

  std::vector<Link> links_;
  std::vector<Flow> flows_;
  std::deque<LinkId> stale_;
  std::vector<FlowId> changed_;
  std::vector<FlowId> reported_;
  std::vector<Demand> demands_;  // kept to save an allocation for each link
};

}  // namespace tracewind::replay
