#include "platforms/topology/topology.hpp"

#include <stdexcept>

#include "platforms/topology/dragonfly.hpp"
#include "platforms/topology/fat_tree.hpp"
#include "platforms/topology/torus.hpp"

namespace tracewind::platforms {
namespace {

// Every transfer crosses the same one link, which is never shared out.
class Ideal final : public Topology {
 public:
  void route(int64_t, int64_t, Path& path) const override {
    path.push_back({{1, 0}, {1, 0}, kFirstNetworkClass, 0});
  }
  void route_at_random(int64_t source, int64_t target, Dice&, Path& path) const override {
    route(source, target, path);
  }
  void route_by_load(int64_t source, int64_t target, const Loads&, Path& path) const override {
    route(source, target, path);
  }
};

}  // namespace

std::unique_ptr<Topology> make_topology(const std::string& kind, const std::vector<int64_t>& sizes) {
  if (kind == "torus") return std::make_unique<Torus>(sizes);
  if (kind == "fattree") return std::make_unique<FatTree>(sizes);
  if (kind == "dragonfly") return std::make_unique<Dragonfly>(sizes);
  if (kind == "ideal") return std::make_unique<Ideal>();
  throw std::invalid_argument("unknown topology " + kind);
}

}  // namespace tracewind::platforms
