// A topology with capacities. Links are made when a route first crosses them, so an idle machine costs
// nothing.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "platforms/topology/fabric.hpp"

namespace tracewind::platforms {

class ShapedFabric final : public Fabric {
 public:
  ShapedFabric(std::unique_ptr<Topology> topology, std::vector<LinkClass> classes);

  Route route(int64_t source, int64_t target) override;

 private:
  using Key = std::array<int64_t, 3>;
  struct KeyHash {
    size_t operator()(const Key& key) const;
  };

  void cross(Hop hop, Route& route);
  void pass_limiter(Vertex vertex, Route& route);

  std::unique_ptr<Topology> topology_;
  std::vector<LinkClass> classes_;
  std::unordered_map<Key, LinkId, KeyHash> ids_;
  std::vector<Hop> hops_;  // kept to save an allocation for each route
};

}  // namespace tracewind::platforms
