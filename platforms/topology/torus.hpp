#pragma once

#include <utility>

#include "platforms/topology/topology.hpp"

namespace tracewind::platforms {

// Each node is its own switch. Routes go the shorter way round each dimension in turn, the first one first.
class Torus final : public Topology {
 public:
  explicit Torus(std::vector<int64_t> extents) : extents_(std::move(extents)) {}

  void route(int64_t source, int64_t target, std::vector<Hop>& hops) const override {
    int64_t here = source;
    int64_t stride = 1;
    int32_t link_class = kFirstNetworkClass;
    for (const int64_t extent : extents_) {
      int64_t position = source / stride % extent;
      const int64_t goal = target / stride % extent;
      const int64_t step = direction(position, goal, extent);
      while (position != goal) {
        const int64_t next_position = (position + step + extent) % extent;
        const int64_t next = here + ((next_position - position) * stride);
        hops.push_back({{0, here}, {0, next}, link_class});
        here = next;
        position = next_position;
      }
      stride *= extent;
      ++link_class;
    }
  }

 private:
  // Halfway round, stock SimGrid goes up, except from the middle position. So do we, to give its routes.
  static int64_t direction(int64_t position, int64_t goal, int64_t extent) {
    const int64_t steps_up = (goal - position + extent) % extent;
    if (2 * steps_up == extent) return 2 * position == extent ? -1 : 1;
    return 2 * steps_up < extent ? 1 : -1;
  }

  std::vector<int64_t> extents_;
};

}  // namespace tracewind::platforms
