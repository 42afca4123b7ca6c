// A network as a replay sees it: routes between nodes, over links that have capacities.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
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

using LinkId = int32_t;

// A link that a route has crossed.
struct UsedLink {
  LinkId id;
  int16_t source_tier, target_tier;
  int32_t link_class, cable;
  int64_t source_index, target_index;

  template <class Visit>
  static void columns(Visit visit) {
    visit("source_tier", &UsedLink::source_tier);
    visit("source_index", &UsedLink::source_index);
    visit("target_tier", &UsedLink::target_tier);
    visit("target_index", &UsedLink::target_index);
    visit("link_class", &UsedLink::link_class);
    visit("cable", &UsedLink::cable);
  }
};

// A stretch of a route's links that many routes have in common.
struct Trunk {
  uint64_t key = 0;
  size_t first = 0, end = 0;
};

struct Route {
  std::vector<LinkId> links;
  int32_t hops = 0;  // links between two vertices: not loopbacks or limiters
  double latency_s = 0;
  double bytes_per_s = std::numeric_limits<double>::infinity();  // of the slowest link
  bool may_repeat_links = true;
  Trunk trunk{};  // empty, if it has none

  void cross(LinkId link, const LinkClass& capacity) {
    links.push_back(link);
    latency_s += capacity.latency_s;
    bytes_per_s = std::min(bytes_per_s, capacity.bytes_per_s);
  }

  void clear() {
    links.clear();
    *this = {std::move(links)};
  }
};

class Fabric {
 public:
  virtual ~Fabric() = default;

  // Routes one flow. Adaptive routing counts it on its links until they are released. Random routing draws by
  // `flow_key`, so that a flow keeps its route when a small change makes it start before another.
  virtual void route(int64_t source, int64_t target, uint64_t flow_key, Route& route) = 0;
  virtual void release(const LinkId*, size_t) {}

  // Of the links that routes have crossed so far, all ids are below this one. Some may be left unused.
  size_t id_count() const { return class_of_block_.size() << block_bits_; }
  const LinkClass& capacity_of(LinkId link) const { return classes_[class_of_block_[link >> block_bits_]]; }
  // In the order of their first use.
  const std::vector<UsedLink>& used_links() const { return used_links_; }

 protected:
  // Ids are given out in blocks, whose links have one class.
  int block_bits_ = 0;
  std::vector<int32_t> class_of_block_;
  std::vector<LinkClass> classes_;
  std::vector<UsedLink> used_links_;
};

}  // namespace tracewind::platforms
