// A virtual mesh of the ranks. Peers are the ranks that differ in one coordinate.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace tracewind::replay {

class Mesh {
 public:
  // Ranks are numbered along the last dimension first.
  explicit Mesh(std::vector<int32_t> sides) : sides_(std::move(sides)) {}

  // The peer that puts right the last of the coordinates that differ.
  int32_t next_hop(int32_t from, int32_t to) const {
    int32_t stride = 1;
    for (auto side = sides_.rbegin(); side != sides_.rend(); stride *= *side++) {
      const int32_t steps = (to / stride % *side) - (from / stride % *side);
      if (steps != 0) return from + (steps * stride);
    }
    return to;
  }

 private:
  std::vector<int32_t> sides_;
};

}  // namespace tracewind::replay
