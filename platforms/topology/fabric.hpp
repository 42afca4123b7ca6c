// A topology with capacities. Links are made when a route first crosses them, so an idle machine costs
// nothing.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <unordered_map>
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
  Fabric(std::unique_ptr<Topology> topology, std::vector<LinkClass> classes);

  Route route(int64_t source, int64_t target);
  const std::vector<Link>& links() const { return links_; }

 private:
  using Key = std::array<int64_t, 3>;
  struct KeyHash {
    size_t operator()(const Key& key) const;
  };

  void cross(Hop hop, Route& route);
  void pass_limiter(Vertex vertex, Route& route);

  std::unique_ptr<Topology> topology_;
  std::vector<LinkClass> classes_;
  std::vector<Link> links_;
  std::unordered_map<Key, LinkId, KeyHash> ids_;
  std::vector<Hop> hops_;  // kept to save an allocation for each route
};

}  // namespace tracewind::platforms
