// A topology with capacities and a routing. Links are made when a route first crosses them, so an idle
// machine costs nothing.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "platforms/topology/fabric.hpp"

namespace tracewind::platforms {

// The first three are a Topology's own. UGAL takes the adaptive route or one of Valiant's, whichever looks
// faster.
enum class Routing : uint8_t { kMinimal, kValiant, kAdaptive, kUgal };

class ShapedFabric final : public Fabric, private Loads {
 public:
  ShapedFabric(std::unique_ptr<Topology> topology, std::vector<LinkClass> classes, Routing routing,
               uint64_t seed);

  Route route(int64_t source, int64_t target) override;
  void release(const Route& route) override;

 private:
  using Key = std::array<int64_t, 3>;
  struct KeyHash {
    size_t operator()(const Key& key) const;
  };

  void choose_path(int64_t source, int64_t target);
  void consider_detours(int64_t source, int64_t target);
  double cost_of(const Path& path) const;
  int32_t flows_on(const Hop& hop) const override;

  Hop link_of(Hop hop) const;
  static Key key_of(const Hop& link);
  void cross(const Hop& hop, Route& route);
  void pass(Vertex vertex, int32_t limit_class, Route& route);

  std::unique_ptr<Topology> topology_;
  std::vector<LinkClass> classes_;
  Routing routing_;
  Dice dice_;
  std::unordered_map<Key, LinkId, KeyHash> ids_;
  std::vector<int32_t> flows_;  // in flight, by link
  Path path_, detour_;          // kept to save allocations
};

}  // namespace tracewind::platforms
