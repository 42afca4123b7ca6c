#include "platforms/topology/shaped_fabric.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <new>
#include <utility>

namespace tracewind::platforms {
namespace {

constexpr int kIndexBits = 48;
constexpr int kMostBlockBits = 6;                    // as Block::used has 64
constexpr uint64_t kKeyStride = 0xD1B54A32D192ED03;  // odd, and unrelated to the stride between draws
constexpr int kDetoursConsidered = 2;

int64_t number_of(Vertex vertex) { return (int64_t{vertex.tier} << kIndexBits) + vertex.index; }
bool is_backwards(const Hop& hop) { return number_of(hop.to) < number_of(hop.from); }

}  // namespace

ShapedFabric::ShapedFabric(std::unique_ptr<Topology> topology, std::vector<LinkClass> classes,
                           Routing routing, uint64_t seed, Numbering numbering)
    : topology_(std::move(topology)), routing_(routing), seed_(seed) {
  classes_ = std::move(classes);
  block_bits_ = numbering == Numbering::kByPlace ? kMostBlockBits : 0;
}

void ShapedFabric::route(int64_t source, int64_t target, uint64_t flow_key, Route& route) {
  route.clear();
  route.may_repeat_links = routing_ == Routing::kValiant || routing_ == Routing::kUgal;
  if (source == target) {
    cross({{0, source}, {0, source}, kLoopbackClass, source}, route);
    pass({0, source}, kMemoryClass, route);
    return;
  }
  dice_ = Dice(seed_ + (flow_key * kKeyStride));
  choose_path(source, target);
  route.hops = static_cast<int32_t>(path_.size());
  pass({0, source}, kInjectionClass, route);
  pass({0, source}, kLimiterClass, route);
  Trunk trunk{static_cast<uint64_t>((path_.front().to.index << 32) + path_.back().from.index),
              route.links.size() + 1};
  for (const Hop& hop : path_) {
    trunk.end = route.links.size();
    cross(hop, route);
    pass(hop.to, kLimiterClass, route);
  }
  if (routing_ == Routing::kMinimal && topology_->has_trunks()) route.trunk = trunk;
  pass({0, target}, kEjectionClass, route);
}

void ShapedFabric::release(const LinkId* links, size_t count) {
  if (is_adaptive()) std::for_each(links, links + count, [&](LinkId link) { --flows_[link]; });
}

void ShapedFabric::choose_path(int64_t source, int64_t target) {
  path_.clear();
  if (routing_ == Routing::kMinimal) {
    topology_->route(source, target, path_);
  } else if (routing_ == Routing::kValiant) {
    topology_->route_at_random(source, target, dice_, path_);
  } else {
    topology_->route_by_load(source, target, *this, path_);
    if (routing_ == Routing::kUgal) consider_detours(source, target);
  }
}

void ShapedFabric::consider_detours(int64_t source, int64_t target) {
  const auto is_loaded = [&](const Hop& hop) { return flows_on(hop) > 0; };
  if (std::none_of(path_.begin(), path_.end(), is_loaded)) return;
  double least_cost = cost_of(path_);
  for (int attempt = 0; attempt < kDetoursConsidered; ++attempt) {
    detour_.clear();
    topology_->route_at_random(source, target, dice_, detour_);
    if (const double cost = cost_of(detour_); cost < least_cost) {
      least_cost = cost;
      path_.swap(detour_);
    }
  }
}

// UGAL (Singh, 2005) compares queue times hops. A flow's queue is the time for a byte on its most crowded
// link.
double ShapedFabric::cost_of(const Path& path) const {
  double s_per_byte = 0;
  for (const Hop& hop : path) {
    s_per_byte = std::max(s_per_byte, (flows_on(hop) + 1) / classes_[hop.link_class].bytes_per_s);
  }
  return s_per_byte * static_cast<double>(path.size());
}

int32_t ShapedFabric::flows_on(const Hop& hop) const {
  if (classes_[hop.link_class].sharing == Sharing::kFatPipe) return 0;
  const Place place = place_of(hop);
  const auto entry = blocks_.find(place.block);
  return entry == blocks_.end() ? 0 : flows_[entry->second.first_id + place.offset];
}

// Both directions of a shared link are one link.
ShapedFabric::Place ShapedFabric::place_of(const Hop& hop) const {
  const uint64_t slot =
      (2 * static_cast<uint64_t>(hop.wire)) + (is_backwards(hop) && !is_shared(hop) ? 1 : 0);
  return {((slot >> block_bits_) * classes_.size()) + hop.link_class,
          static_cast<int32_t>(slot & ((1U << block_bits_) - 1))};
}

ShapedFabric::Block& ShapedFabric::block_at(Place place, int32_t link_class) {
  if (const auto entry = blocks_.find(place.block); entry != blocks_.end()) return entry.value();
  const Block block{static_cast<LinkId>(id_count()), 0};
  class_of_block_.push_back(link_class);
  if (id_count() > std::numeric_limits<LinkId>::max()) throw std::bad_alloc();
  if (is_adaptive()) flows_.resize(id_count());
  return blocks_[place.block] = block;
}

void ShapedFabric::note_first_use(LinkId id, Hop hop) {
  if (is_shared(hop) && is_backwards(hop)) std::swap(hop.from, hop.to);
  used_links_.push_back({id, static_cast<int16_t>(hop.from.tier), static_cast<int16_t>(hop.to.tier),
                         hop.link_class, static_cast<int32_t>(hop.cable), hop.from.index, hop.to.index});
}

void ShapedFabric::cross(const Hop& hop, Route& route) {
  const Place place = place_of(hop);
  Block& block = block_at(place, hop.link_class);
  const LinkId id = block.first_id + place.offset;
  if (const uint64_t bit = uint64_t{1} << place.offset; (block.used & bit) == 0) {
    block.used |= bit;
    note_first_use(id, hop);
  }
  if (is_adaptive()) ++flows_[id];
  route.cross(id, classes_[hop.link_class]);
}

// A limit is a link from a vertex to itself, which a route crosses only if the platform sets it.
void ShapedFabric::pass(Vertex vertex, int32_t limit_class, Route& route) {
  const LinkClass& limit = classes_[limit_class];
  if (std::isfinite(limit.bytes_per_s) || limit.latency_s > 0)
    cross({vertex, vertex, limit_class, number_of(vertex)}, route);
}

}  // namespace tracewind::platforms
