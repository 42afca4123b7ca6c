// Routes each flow, and keeps the record of flows, links and ranks' time in communication.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "platforms/topology/fabric.hpp"
#include "replay/engine/network/passage.hpp"
#include "replay/engine/plan.hpp"
#include "replay/engine/results.hpp"
#include "replay/engine/transfer.hpp"

namespace tracewind::replay {

class Traffic {
 public:
  Traffic(platforms::Fabric& fabric, const Plan& plan, Results& results)
      : fabric_(fabric),
        plan_(plan),
        results_(results),
        node_of_rank_(plan.node_of_rank),
        ranks_(plan.node_of_rank.size()) {}

  Passage begin(Transfer& transfer, double now_s);
  void end(Transfer& transfer, const Passage& passage, double now_s);

  const platforms::Fabric& fabric() const { return fabric_; }
  Results& results() const { return results_; }
  int64_t flows_in_flight() const { return flows_in_flight_; }

  // For how long, so far, the rank has had a flow to or from it in flight.
  double communicating_s(int32_t rank, double now_s) const;

 private:
  struct RankLoad {
    int64_t flows = 0;
    double since_s = 0;
    double total_s = 0;
  };
  // A link is busy while bytes drain through it, which a flow's latency puts off. Flows end in order of time
  // but do not start to drain in that order, so busy spells are merged until the link has no flow left.
  struct LinkLoad {
    int64_t flows = 0;
    std::vector<std::pair<int64_t, int64_t>> busy_spells_ns;
  };

  void count_flow(int32_t rank, int change, double now_s);
  void release_link(platforms::LinkId link, int64_t drained_from_ns, int64_t end_ns);

  platforms::Fabric& fabric_;
  const Plan& plan_;
  Results& results_;
  std::vector<int64_t> node_of_rank_;
  std::vector<RankLoad> ranks_;
  std::vector<LinkLoad> links_;
  int64_t flows_in_flight_ = 0;
};

}  // namespace tracewind::replay
