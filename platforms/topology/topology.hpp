// The shape of a network, as a rule that gives the route between two nodes. Nothing is built per node or
// link.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace tracewind::platforms {

// Tier 0 holds the nodes, and higher tiers the switches.
struct Vertex {
  int32_t tier;
  int64_t index;
};

// Every network has these two classes of link. Its own are numbered after them, as shapes.py lists them.
constexpr int32_t kLoopbackClass = 0;
constexpr int32_t kLimiterClass = 1;
constexpr int32_t kFirstNetworkClass = 2;

struct Hop {
  Vertex from;
  Vertex to;
  int32_t link_class;
  int64_t cable = 0;  // which of several parallel links
};

class Topology {
 public:
  virtual ~Topology() = default;

  // Appends the hops of a minimal route between two different nodes.
  virtual void route(int64_t source, int64_t target, std::vector<Hop>& hops) const = 0;
};

// `sizes` are the numbers of the shape, in the order that each topology's constructor documents.
std::unique_ptr<Topology> make_topology(const std::string& kind, const std::vector<int64_t>& sizes);

}  // namespace tracewind::platforms
