#include "replay/engine/network/max_min.hpp"

#include <algorithm>
#include <stdexcept>

namespace tracewind::replay {
namespace {

// Far above the rounding error of a sum of rates, and far below anything that shows in a result.
constexpr double kTolerance = 1e-11;

// The argument for convergence holds in exact arithmetic. In floating point, fail rather than hang.
constexpr size_t kMostVisitsPerLink = 100'000;

bool exceeds(double a, double b) { return a > b * (1 + kTolerance); }

}  // namespace

void MaxMinSolver::add_link(double capacity) { links_.emplace_back().capacity = capacity; }

void MaxMinSolver::add_flow(FlowId id, const std::vector<Load>& loads, double ceiling) {
  flows_.resize(std::max(flows_.size(), static_cast<size_t>(id) + 1));
  Flow& flow = flows_[id];
  flow.ceiling = ceiling;
  for (const auto& [link, load] : loads) {
    std::vector<Member>& members = links_[link].members;
    members.push_back({id, static_cast<uint32_t>(flow.crossings.size()), load});
    flow.crossings.push_back({link, static_cast<uint32_t>(members.size() - 1)});
    flow.ceiling = std::min(flow.ceiling, links_[link].capacity / load);
    if (members.size() > 1) mark_stale(link);
  }
  flow.limits = limits_of(flow);
  mark_changed(id);
}

void MaxMinSolver::remove_flow(FlowId id) {
  for (const Crossing& crossing : flows_[id].crossings) {
    Link& link = links_[crossing.link];
    const Member moved = link.members.back();
    link.members[crossing.member] = moved;
    flows_[moved.flow].crossings[moved.crossing].member = crossing.member;
    link.members.pop_back();
    if (link.level != kUnlimited) mark_stale(crossing.link);
  }
  flows_[id].crossings.clear();
}

const std::vector<MaxMinSolver::FlowId>& MaxMinSolver::solve() {
  for (size_t visits = 0; !stale_.empty(); ++visits) {
    if (visits > kMostVisitsPerLink * links_.size()) throw std::runtime_error("the rates do not settle");
    const LinkId id = stale_.front();
    stale_.pop_front();
    Link& link = links_[id];
    link.is_stale = false;
    const double level = fair_level(id);
    if (!exceeds(level, link.level) && !exceeds(link.level, level)) continue;
    link.level = level;
    for (const Member& member : link.members) follow_level(member.flow);
  }
  for (const FlowId id : changed_) flows_[id].is_changed = false;
  reported_.swap(changed_);
  changed_.clear();
  return reported_;
}

void MaxMinSolver::mark_stale(LinkId id) {
  if (!links_[id].is_stale) stale_.push_back(id);
  links_[id].is_stale = true;
}

void MaxMinSolver::mark_changed(FlowId id) {
  if (!flows_[id].is_changed) changed_.push_back(id);
  flows_[id].is_changed = true;
}

// Flows that want less than an equal share get what they want, and the others share the rest.
double MaxMinSolver::fair_level(LinkId id) {
  const Link& link = links_[id];
  demands_.clear();
  double total = 0;
  double open_load = 0;
  for (const Member& member : link.members) {
    demands_.push_back({flows_[member.flow].limits.demand_on(id), member.load});
    total += demands_.back().rate * member.load;
    open_load += member.load;
  }
  if (!exceeds(total, link.capacity)) return kUnlimited;
  for (double spare = link.capacity;;) {
    const double share = spare / open_load;
    const auto satisfied =
        std::partition(demands_.begin(), demands_.end(), [&](Demand each) { return each.rate > share; });
    if (satisfied == demands_.end() || satisfied == demands_.begin()) return share;
    std::for_each(satisfied, demands_.end(), [&](Demand each) { spare -= each.rate * each.load; });
    demands_.erase(satisfied, demands_.end());
    open_load = 0;  // summed anew: loads can differ by so much that a difference would be all rounding
    for (const Demand each : demands_) open_load += each.load;
  }
}

MaxMinSolver::Limits MaxMinSolver::limits_of(const Flow& flow) const {
  Limits limits{flow.ceiling, flow.ceiling, kNone};
  for (const Crossing& crossing : flow.crossings) {
    const double level = links_[crossing.link].level;
    if (level < limits.lowest) {
      limits = {level, limits.lowest, crossing.link};
    } else if (level < limits.second) {
      limits.second = level;
    }
  }
  return limits;
}

void MaxMinSolver::follow_level(FlowId id) {
  Flow& flow = flows_[id];
  const Limits before = flow.limits;
  flow.limits = limits_of(flow);
  if (flow.limits.lowest != before.lowest || flow.limits.bottleneck != before.bottleneck) mark_changed(id);
  for (const Crossing& crossing : flow.crossings) {
    const double was = before.demand_on(crossing.link);
    const double is = flow.limits.demand_on(crossing.link);
    // A demand that stays above a link's level is capped by it all the same.
    const Link& link = links_[crossing.link];
    if (was != is && std::min(was, is) < link.level && link.members.size() > 1) mark_stale(crossing.link);
  }
}

}  // namespace tracewind::replay
