#pragma once

#include "platforms/topology/topology.hpp"

namespace tracewind::platforms {

// A parallel-ports generalised fat-tree with destination-mod-k routing (Zahavi, 2010), numbered as in
// SimGrid.
class FatTree final : public Topology {
 public:
  // For each level from the nodes up: a switch's children, a child's parents, and the cables between the two.
  explicit FatTree(const std::vector<int64_t>& sizes) {
    for (size_t level = 0; level + 2 < sizes.size(); level += 3) {
      levels_.push_back({sizes[level], sizes[level + 1], sizes[level + 2]});
      nodes_below_.push_back(nodes_below_.back() * sizes[level]);
      ways_up_.push_back(ways_up_.back() * sizes[level + 1]);
    }
  }

  void route(int64_t source, int64_t target, std::vector<Hop>& hops) const override {
    int32_t tier = 0;
    int64_t way = 0;
    for (; source / nodes_below_[tier] != target / nodes_below_[tier]; ++tier) {
      const Level& level = levels_[tier];
      const int64_t port = target / ways_up_[tier] % (level.parents * level.cables);
      way += port % level.parents * ways_up_[tier];
      hops.push_back({above(source, tier, way), above(source, tier + 1, way), kFirstNetworkClass + tier,
                      port / level.parents});
    }
    while (tier-- > 0) {
      hops.push_back({above(target, tier + 1, way), above(target, tier, way), kFirstNetworkClass + tier,
                      source % levels_[tier].cables});
    }
  }

 private:
  struct Level {
    int64_t children, parents, cables;
  };

  // The ancestor of `node` on `tier` that the choices of parent in `way` lead to.
  Vertex above(int64_t node, int32_t tier, int64_t way) const {
    return {tier, (node / nodes_below_[tier] * ways_up_[tier]) + (way % ways_up_[tier])};
  }

  std::vector<Level> levels_;
  std::vector<int64_t> nodes_below_{1};  // one vertex, by tier
  std::vector<int64_t> ways_up_{1};      // from a node, by tier
};

}  // namespace tracewind::platforms
