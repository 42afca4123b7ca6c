// A network as a replay sees it: routes between nodes, over links that have capacities.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "platforms/topology/topology.hpp"

namespace tracewind::platforms {

// SimGrid's sharing policies: each direction has the bandwidth; both share it; each flow has all of it.
enum class Sharing : uint8_t { kSplitDuplex, kShared, kFatPipe };

struct LinkClass {
  double bytes_per_s;
  double latency_s;
  Sharing sharing;
};

struct Link {
  Hop hop;
  LinkClass capacity;
};

using LinkId = int32_t;

struct Route {
  std::vector<LinkId> links;
  int32_t hops = 0;  // links between two vertices: not loopbacks or limiters
  double latency_s = 0;
  double bytes_per_s = std::numeric_limits<double>::infinity();  // of the slowest link
};

class Fabric {
 public:
  virtual ~Fabric() = default;

  // Routes one flow. Adaptive routing counts it on its links until it is released.
  virtual Route route(int64_t source, int64_t target) = 0;
  virtual void release(const Route&) {}

  // Those that a route has crossed so far, by id.
  const std::vector<Link>& links() const { return links_; }

 protected:
  std::vector<Link> links_;
};

}  // namespace tracewind::platforms
