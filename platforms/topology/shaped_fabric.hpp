// A topology with capacities and a routing. Links are made when a route first crosses them, so an idle
// machine costs nothing.
#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "platforms/topology/fabric.hpp"

namespace tracewind::platforms {

// The first three are a Topology's own. UGAL takes the adaptive route or one of Valiant's, whichever looks
// faster.
enum class Routing : uint8_t { kMinimal, kValiant, kAdaptive, kUgal };

// By place, neighbouring links get neighbouring ids, which leaves some ids unused. Millions of links then
// cost far fewer cache misses.
enum class Numbering : uint8_t { kByFirstUse, kByPlace };

class ShapedFabric final : public Fabric, private Loads {
 public:
  ShapedFabric(std::unique_ptr<Topology> topology, std::vector<LinkClass> classes, Routing routing,
               uint64_t seed, Numbering numbering);

  void route(int64_t source, int64_t target, uint64_t flow_key, Route& route) override;
  void release(const LinkId* links, size_t count) override;

 private:
  struct Block {
    LinkId first_id;
    uint64_t used;  // a bit for each of its links
  };
  struct Place {
    uint64_t block;
    int32_t offset;
  };
  struct BlockHash {
    size_t operator()(uint64_t block) const { return (block * kGoldenRatio) >> 32; }
  };

  bool is_adaptive() const { return routing_ == Routing::kAdaptive || routing_ == Routing::kUgal; }
  void choose_path(int64_t source, int64_t target);
  void consider_detours(int64_t source, int64_t target);
  double cost_of(const Path& path) const;
  int32_t flows_on(const Hop& hop) const override;

  bool is_shared(const Hop& hop) const { return classes_[hop.link_class].sharing == Sharing::kShared; }
  Place place_of(const Hop& hop) const;
  Block& block_at(Place place, int32_t link_class);
  void note_first_use(LinkId id, Hop hop);
  void cross(const Hop& hop, Route& route);
  void pass(Vertex vertex, int32_t limit_class, Route& route);

  std::unique_ptr<Topology> topology_;
  Routing routing_;
  uint64_t seed_;
  Dice dice_{0};
  tsl::robin_map<uint64_t, Block, BlockHash> blocks_;
  std::vector<int32_t> flows_;  // in flight, by link, if the routing is adaptive
  Path path_, detour_;          // kept to save allocations
};

}  // namespace tracewind::platforms
