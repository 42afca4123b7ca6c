#pragma once

#include "platforms/topology/topology.hpp"

namespace tracewind::platforms {

// Groups of routers, with one global link between each two groups. In a group, each router is linked to the
// others of its chassis and to its counterparts in the other chassis.
class Dragonfly final : public Topology {
 public:
  // Groups, chassis in a group, routers in a chassis, nodes on a router.
  explicit Dragonfly(const std::vector<int64_t>& sizes)
      : routers_per_group_(sizes.at(1) * sizes.at(2)),
        routers_per_chassis_(sizes.at(2)),
        nodes_per_router_(sizes.at(3)) {}

  void route(int64_t source, int64_t target, std::vector<Hop>& hops) const override {
    const int64_t first = source / nodes_per_router_;
    const int64_t last = target / nodes_per_router_;
    const int64_t first_group = first / routers_per_group_;
    const int64_t last_group = last / routers_per_group_;
    hops.push_back({{0, source}, {1, first}, kNodeClass});
    if (first_group == last_group) {
      cross_group(first, last, hops);
    } else {
      const int64_t exit = gateway(first_group, last_group);
      const int64_t entry = gateway(last_group, first_group);
      cross_group(first, exit, hops);
      hops.push_back({{1, exit}, {1, entry}, kGlobalClass});
      cross_group(entry, last, hops);
    }
    hops.push_back({{1, last}, {0, target}, kNodeClass});
  }

 private:
  static constexpr int32_t kNodeClass = kFirstNetworkClass;
  static constexpr int32_t kLocalClass = kFirstNetworkClass + 1;
  static constexpr int32_t kChassisClass = kFirstNetworkClass + 2;
  static constexpr int32_t kGlobalClass = kFirstNetworkClass + 3;

  // Router n of a group leads to group n, as in SimGrid. With more groups than routers, the count starts
  // over.
  int64_t gateway(int64_t group, int64_t other_group) const {
    return (group * routers_per_group_) + (other_group % routers_per_group_);
  }

  void cross_group(int64_t from, int64_t to, std::vector<Hop>& hops) const {
    const int64_t corner = from - (from % routers_per_chassis_) + (to % routers_per_chassis_);
    if (from != corner) hops.push_back({{1, from}, {1, corner}, kLocalClass});
    if (corner != to) hops.push_back({{1, corner}, {1, to}, kChassisClass});
  }

  int64_t routers_per_group_;
  int64_t routers_per_chassis_;
  int64_t nodes_per_router_;
};

}  // namespace tracewind::platforms
