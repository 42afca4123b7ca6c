// Counts flows and busy time on links, for a network that keeps the passage of each flow until it ends.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "replay/engine/network/traffic.hpp"

namespace tracewind::replay {

class BusyLinks {
 public:
  explicit BusyLinks(Traffic& traffic) : traffic_(traffic) {}

  void begin(Transfer& transfer, double now_s, Passage& passage);
  void end(Transfer& transfer, double now_s, const Passage& passage);

 private:
  // A link is busy while bytes drain through it, which a flow's latency puts off. Flows end in order of time
  // but do not start to drain in that order, so busy spells are merged until the link has no flow left.
  struct Link {
    int64_t flows = 0;
    std::vector<std::pair<int64_t, int64_t>> busy_spells_ns;
  };

  void release_link(platforms::LinkId link, int64_t drained_from_ns, int64_t end_ns);

  Traffic& traffic_;
  std::vector<Link> links_;
};

}  // namespace tracewind::replay
