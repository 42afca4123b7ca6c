// Nearly max-min rates, found by streaming over the flows, with no list of a link's flows.
//
// As in max_min.hpp, a link has a level, and a flow takes the lowest on its route. In a pass every flow tells
// its links what it takes. Then each link moves its level, so that the flows that it holds back would just
// fill it. Passes start from the last levels, so one or two usually do.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "replay/engine/batches/draining_flows.hpp"
#include "replay/engine/network/traffic.hpp"

namespace tracewind::replay {

struct Limit {
  float level;  // a rate, for each unit of a flow's weight
  platforms::LinkId link;
};

class LinkLevels {
 public:
  explicit LinkLevels(Traffic& traffic)
      : traffic_(traffic), ack_share_(static_cast<float>(traffic.messaging().ack_share)) {}

  void add_new_links();
  void prefetch_level(platforms::LinkId link) const { prefetch(&links_[link]); }
  void prefetch_links(Crossings crossings) const;

  // These two adjust the levels roughly, and keep the links' totals. They return whether another flow is
  // there.
  bool join(Crossings crossings, float weight, int64_t bytes, int64_t now_ns);
  bool leave(Crossings crossings, float weight, int64_t now_ns);

  Limit limit_of(Crossings crossings) const;
  // A pass gathers what each flow takes, and then settles the links. That returns the share by which it has
  // moved the flows' rates, summed over the flows.
  void gather(Crossings crossings, float weight, float level);
  double settle(int64_t now_ns);

 private:
  static constexpr float kUnlimited = std::numeric_limits<float>::infinity();

  struct alignas(kCacheLineBytes / 2) Link {
    float level = kUnlimited;  // it stays so while no two flows share the link
    float capacity = 0;
    float load = 0;  // what a level of one would take

    float near_load = 0;  // these three are gathered in a pass
    float taken = 0;
    float fastest = 0;

    int32_t sharers = 0;
    uint32_t carried : 31;  // those that are no acknowledgements, on a fat pipe too
    uint32_t is_saturated : 1;
  };

  float load_of(Crossings crossings, uint32_t index, float weight) const {
    return index < crossings.on_route ? weight : weight * ack_share_;
  }
  double settle(platforms::LinkId id, int64_t now_ns);
  void set_saturated(platforms::LinkId id, bool is_saturated, int64_t now_ns);

  Traffic& traffic_;
  float ack_share_;
  std::vector<Link> links_;
  std::vector<platforms::LinkId> shared_;  // a pass has met the first `met_` of these
  size_t met_ = 0;
};

}  // namespace tracewind::replay
