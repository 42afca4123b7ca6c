// A fabric that asks for the route between two nodes when a flow first needs it, and remembers the answer.
#pragma once

#include <cstdint>
#include <functional>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "platforms/topology/fabric.hpp"

namespace tracewind::replay {

class AskedFabric final : public platforms::Fabric {
 public:
  // A link's id, bytes per second, latency and sharing, and whether it joins two vertices. Each new link
  // has the next id.
  using Crossing = std::tuple<platforms::LinkId, double, double, uint8_t, bool>;
  using Router = std::function<std::vector<Crossing>(int64_t source, int64_t target)>;

  explicit AskedFabric(Router router) : router_(std::move(router)) {}

  void route(int64_t source, int64_t target, uint64_t, platforms::Route& route) override {
    constexpr int kNodeBits = 32;
    const auto [entry, is_new] = routes_.try_emplace((source << kNodeBits) + target);
    if (is_new) {
      for (const Crossing& crossing : router_(source, target)) cross(crossing, entry->second);
    }
    route = entry->second;
  }

 private:
  void cross(const Crossing& crossing, platforms::Route& route) {
    const auto& [id, bytes_per_s, latency_s, sharing, is_hop] = crossing;
    if (static_cast<size_t>(id) == id_count()) {
      classes_.push_back({bytes_per_s, latency_s, static_cast<platforms::Sharing>(sharing)});
      class_of_block_.push_back(id);
      used_links_.emplace_back().id = id;
    }
    route.cross(id, classes_[id]);
    route.hops += is_hop ? 1 : 0;
  }

  Router router_;
  std::unordered_map<int64_t, platforms::Route> routes_;
};

}  // namespace tracewind::replay
