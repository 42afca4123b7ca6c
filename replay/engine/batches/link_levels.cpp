#include "replay/engine/batches/link_levels.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "store/none.hpp"

namespace tracewind::replay {
namespace {

constexpr size_t kLinksAhead = 24;
constexpr float kFarBelow = 1e-30F;

// Positive floats sort as their bits do, so the least of these is found without a branch.
uint64_t packed(Limit limit) {
  uint32_t bits = 0;
  std::memcpy(&bits, &limit.level, sizeof bits);
  return (uint64_t{bits} << 32) + static_cast<uint32_t>(limit.link);
}

Limit unpacked(uint64_t both) {
  Limit limit{0, static_cast<platforms::LinkId>(both)};
  const auto bits = static_cast<uint32_t>(both >> 32);
  std::memcpy(&limit.level, &bits, sizeof bits);
  return limit;
}

}  // namespace

void LinkLevels::add_new_links() {
  const platforms::Fabric& fabric = traffic_.fabric();
  shared_.resize(fabric.id_count() + 1);
  while (links_.size() < fabric.id_count()) {
    const platforms::LinkClass& capacity = fabric.capacity_of(static_cast<platforms::LinkId>(links_.size()));
    links_.emplace_back().capacity = capacity.sharing == platforms::Sharing::kFatPipe
                                         ? kUnlimited
                                         : static_cast<float>(capacity.bytes_per_s);
  }
}

void LinkLevels::prefetch_links(Crossings crossings) const {
  for (uint32_t index = 0; index < crossings.count; ++index) {
    prefetch(&links_[crossings.links[index]]);
    prefetch(&traffic_.load_of(crossings.links[index]));
  }
}

// Once a flow has joined or left the `others`.
inline float LinkLevels::load_after(platforms::LinkId id, int32_t others, float change) {
  if (others < kMostSummedInFloat) return links_[id].load + change;
  Crowd& crowd = crowds_[id];
  if (others == kMostSummedInFloat && change > 0) crowd.load = links_[id].load;
  return static_cast<float>(crowd.load += change);
}

// A spell adds to a link's times by taking off its start, and later adding its end.
bool LinkLevels::join(Crossings crossings, float weight, int64_t bytes, int64_t now_ns) {
  bool meets_others = false;
  for (uint32_t index = 0; index < crossings.count; ++index) {
    const platforms::LinkId id = crossings.links[index];
    Link& link = links_[id];
    if (index < crossings.on_route) {
      LinkLoadRow& totals = traffic_.load_of(id);
      totals.bytes += bytes;
      ++totals.flows;
      totals.busy_ns -= link.carried++ == 0 ? now_ns : 0;
    }
    if (link.capacity == kUnlimited) continue;
    const float load_before =
        std::exchange(link.load, load_after(id, link.sharers, load_of(crossings, index, weight)));
    if (++link.sharers == 1) continue;
    meets_others = true;
    link.level = std::max(link.capacity, link.sharers == 2 ? 0 : link.level * load_before) / link.load;
    link.demand = {};
  }
  return meets_others;
}

bool LinkLevels::leave(Crossings crossings, float weight, int64_t now_ns) {
  bool met_others = false;
  for (uint32_t index = 0; index < crossings.count; ++index) {
    const platforms::LinkId id = crossings.links[index];
    Link& link = links_[id];
    if (index < crossings.on_route) traffic_.load_of(id).busy_ns += link.carried-- == 1 ? now_ns : 0;
    if (link.capacity == kUnlimited) continue;
    const float load_before = link.load;
    const float load_left = load_after(id, --link.sharers, -load_of(crossings, index, weight));
    // Weights can differ by so much that what is left would be all rounding.
    link.load = link.sharers == 0 ? 0 : std::max(load_left, load_before * 1e-6F);
    met_others |= link.sharers > 0;
    link.level = link.sharers < 2 ? kUnlimited : link.level * load_before / link.load;
    if (link.sharers == 1) set_saturated(id, false, now_ns);
  }
  return met_others;
}

Limit LinkLevels::limit_of(Crossings crossings) const {
  uint64_t lowest = packed({kUnlimited, kNone});
  for (uint32_t index = 0; index < crossings.count; ++index)
    lowest = std::min(lowest, packed({links_[crossings.links[index]].level, crossings.links[index]}));
  return unpacked(lowest);
}

double LinkLevels::settle(int64_t now_ns) {
  double moved = 0;
  for (size_t index = 0; index < met_; ++index) {
    prefetch_level(shared_[std::min(index + kLinksAhead, met_ - 1)]);
    moved += settle(shared_[index], now_ns);
  }
  met_ = 0;
  return moved;
}

// It has no branch that depends on a link. So an unshared link gathers too, and `join` forgets that.
void LinkLevels::gather(Crossings crossings, const Demand& demand, float level) {
  size_t met = met_;
  const auto add = [&](platforms::LinkId id, const Demand& more) {
    Link& link = links_[id];
    shared_[met] = id;
    met += static_cast<size_t>(link.sharers > 1) & static_cast<size_t>(link.demand.fastest == 0);
    link.demand.add(more, level / link.level);
    if (link.sharers > kMostSummedInFloat) gather_in_crowd(id, more.taken);
  };
  const Demand own = demand;
  uint32_t index = 0;
  for (; index < crossings.on_route; ++index) add(crossings.links[index], own);
  for (; index < crossings.count; ++index)
    add(crossings.links[index], {own.near_load * ack_share_, own.taken * ack_share_, own.fastest});
  met_ = met;
}

// Out of line, so that `gather` stays a tight loop.
[[gnu::noinline]] void LinkLevels::gather_in_crowd(platforms::LinkId id, float taken) {
  crowds_[id].taken += taken;
}

// Newton's step from the fastest flow's level. Counting only the flows at that very level would overshoot,
// and never settle, where a thousand others lie just below it.
double LinkLevels::settle(platforms::LinkId id, int64_t now_ns) {
  Link& link = links_[id];
  if (link.sharers > kMostSummedInFloat)
    link.demand.taken = static_cast<float>(std::exchange(crowds_[id].taken, 0));
  const auto [near_load, taken, fastest] = link.demand;
  const float spare = link.capacity - taken;
  const float mean_load = link.load / static_cast<float>(link.sharers);
  const float held_load = std::clamp(near_load / std::max(Demand::nearness(fastest / link.level), kFarBelow),
                                     mean_load, link.load);
  const float level = std::max(fastest + (spare / held_load), link.capacity / link.load);
  const bool holds_flows = fastest >= link.level || spare <= 0;
  const float step = std::abs(level - fastest) / std::max(level, fastest);
  set_saturated(id, holds_flows, now_ns);
  link.level = level;
  link.demand = {};
  return holds_flows ? step * held_load / mean_load : 0;
}

void LinkLevels::set_saturated(platforms::LinkId id, bool is_saturated, int64_t now_ns) {
  if (static_cast<bool>(links_[id].is_saturated) == is_saturated) return;
  links_[id].is_saturated = is_saturated ? 1 : 0;
  traffic_.load_of(id).saturated_ns += is_saturated ? -now_ns : now_ns;
}

}  // namespace tracewind::replay
