// The shape of a network, as a rule that gives the route between two nodes. Nothing is built per node or
// link.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "platforms/topology/dice.hpp"

namespace tracewind::platforms {

// Tier 0 holds the nodes, and higher tiers the switches.
struct Vertex {
  int32_t tier;
  int64_t index;
};

// Every network has these classes of link. Its own are numbered after them, as its Shape lists them.
constexpr int32_t kLoopbackClass = 0;
constexpr int32_t kLimiterClass = 1;
constexpr int32_t kMemoryClass = 2;
constexpr int32_t kInjectionClass = 3;
constexpr int32_t kEjectionClass = 4;
constexpr int32_t kFirstNetworkClass = 5;

struct Hop {
  Vertex from;
  Vertex to;
  int32_t link_class;
  int64_t wire;       // the same in both directions, unique in its class, and close for neighbouring nodes
  int64_t cable = 0;  // which of several parallel links
};

using Path = std::vector<Hop>;

class Loads {
 public:
  virtual ~Loads() = default;

  // The flows in flight that a new one would share this hop with.
  virtual int32_t flows_on(const Hop& hop) const = 0;
};

// Each method appends the hops between two different nodes.
class Topology {
 public:
  virtual ~Topology() = default;

  // A minimal route, always the same one.
  virtual void route(int64_t source, int64_t target, Path& path) const = 0;
  // Valiant's route, by way of a switch drawn at random.
  virtual void route_at_random(int64_t source, int64_t target, Dice& dice, Path& path) const = 0;
  // A minimal route that takes the less loaded link wherever it has a choice.
  virtual void route_by_load(int64_t source, int64_t target, const Loads& loads, Path& path) const = 0;

  // Whether `route` joins all nodes of one switch to all of another by the same, often long, way.
  virtual bool has_trunks() const { return false; }
};

// `sizes` are the numbers of the shape, in the order that each topology's constructor documents.
std::unique_ptr<Topology> make_topology(const std::string& kind, const std::vector<int64_t>& sizes);

}  // namespace tracewind::platforms
