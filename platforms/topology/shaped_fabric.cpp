#include "platforms/topology/shaped_fabric.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tracewind::platforms {
namespace {

constexpr int kIndexBits = 48;

int64_t number_of(Vertex vertex) { return (int64_t{vertex.tier} << kIndexBits) + vertex.index; }

}  // namespace

ShapedFabric::ShapedFabric(std::unique_ptr<Topology> topology, std::vector<LinkClass> classes)
    : topology_(std::move(topology)), classes_(std::move(classes)) {}

Route ShapedFabric::route(int64_t source, int64_t target) {
  Route route;
  if (source == target) {
    cross({{0, source}, {0, source}, kLoopbackClass}, route);
    return route;
  }
  hops_.clear();
  topology_->route(source, target, hops_);
  route.hops = static_cast<int32_t>(hops_.size());
  route.links.reserve(hops_.size());
  pass_limiter({0, source}, route);
  for (const Hop& hop : hops_) {
    cross(hop, route);
    pass_limiter(hop.to, route);
  }
  return route;
}

void ShapedFabric::cross(Hop hop, Route& route) {
  const LinkClass& capacity = classes_.at(hop.link_class);
  if (capacity.sharing == Sharing::kShared && number_of(hop.to) < number_of(hop.from)) {
    std::swap(hop.from, hop.to);
  }
  const Key key{number_of(hop.from), number_of(hop.to), (int64_t{hop.link_class} << kIndexBits) + hop.cable};
  const auto [entry, is_new] = ids_.try_emplace(key, static_cast<LinkId>(links_.size()));
  if (is_new) links_.push_back({hop, capacity});
  route.links.push_back(entry->second);
  route.latency_s += capacity.latency_s;
  route.bytes_per_s = std::min(route.bytes_per_s, capacity.bytes_per_s);
}

// SimGrid's `limiter_link` caps all that enters, leaves or passes through each node and switch.
void ShapedFabric::pass_limiter(Vertex vertex, Route& route) {
  if (std::isfinite(classes_[kLimiterClass].bytes_per_s)) cross({vertex, vertex, kLimiterClass}, route);
}

size_t ShapedFabric::KeyHash::operator()(const Key& key) const {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  uint64_t hash = 0;
  for (const int64_t part : key) hash = (hash + static_cast<uint64_t>(part)) * kGoldenRatio;
  return hash;
}

}  // namespace tracewind::platforms
