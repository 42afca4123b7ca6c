#include "platforms/topology/shaped_fabric.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tracewind::platforms {
namespace {

constexpr int kIndexBits = 48;
constexpr int kDetoursConsidered = 2;

int64_t number_of(Vertex vertex) { return (int64_t{vertex.tier} << kIndexBits) + vertex.index; }

}  // namespace

ShapedFabric::ShapedFabric(std::unique_ptr<Topology> topology, std::vector<LinkClass> classes,
                           Routing routing, uint64_t seed)
    : topology_(std::move(topology)), classes_(std::move(classes)), routing_(routing), dice_(seed) {}

Route ShapedFabric::route(int64_t source, int64_t target) {
  Route route;
  if (source == target) {
    cross({{0, source}, {0, source}, kLoopbackClass}, route);
    pass({0, source}, kMemoryClass, route);
    return route;
  }
  choose_path(source, target);
  route.hops = static_cast<int32_t>(path_.size());
  route.links.reserve(path_.size() + 2);
  pass({0, source}, kInjectionClass, route);
  pass({0, source}, kLimiterClass, route);
  for (const Hop& hop : path_) {
    cross(hop, route);
    pass(hop.to, kLimiterClass, route);
  }
  pass({0, target}, kEjectionClass, route);
  return route;
}

void ShapedFabric::release(const Route& route) {
  for (const LinkId link : route.links) --flows_[link];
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
  const auto entry = ids_.find(key_of(link_of(hop)));
  return entry == ids_.end() ? 0 : flows_[entry->second];
}

// Both directions of a shared link are one link.
Hop ShapedFabric::link_of(Hop hop) const {
  if (classes_[hop.link_class].sharing == Sharing::kShared && number_of(hop.to) < number_of(hop.from)) {
    std::swap(hop.from, hop.to);
  }
  return hop;
}

ShapedFabric::Key ShapedFabric::key_of(const Hop& link) {
  return {number_of(link.from), number_of(link.to), (int64_t{link.link_class} << kIndexBits) + link.cable};
}

void ShapedFabric::cross(const Hop& hop, Route& route) {
  const LinkClass& capacity = classes_.at(hop.link_class);
  const Hop link = link_of(hop);
  const auto [entry, is_new] = ids_.try_emplace(key_of(link), static_cast<LinkId>(links_.size()));
  if (is_new) {
    links_.push_back({link, capacity});
    flows_.push_back(0);
  }
  ++flows_[entry->second];
  route.links.push_back(entry->second);
  route.latency_s += capacity.latency_s;
  route.bytes_per_s = std::min(route.bytes_per_s, capacity.bytes_per_s);
}

// A limit is a link from a vertex to itself, which a route crosses only if the platform sets it.
void ShapedFabric::pass(Vertex vertex, int32_t limit_class, Route& route) {
  const LinkClass& limit = classes_[limit_class];
  if (std::isfinite(limit.bytes_per_s) || limit.latency_s > 0) cross({vertex, vertex, limit_class}, route);
}

size_t ShapedFabric::KeyHash::operator()(const Key& key) const {
  uint64_t hash = 0;
  for (const int64_t part : key) hash = (hash + static_cast<uint64_t>(part)) * kGoldenRatio;
  return hash;
}

}  // namespace tracewind::platforms
