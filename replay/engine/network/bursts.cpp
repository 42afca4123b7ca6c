#include "replay/engine/network/bursts.hpp"

#include <algorithm>
#include <deque>
#include <stdexcept>
#include <utility>

#include "replay/engine/network/flow_network.hpp"
#include "replay/engine/network/traffic.hpp"
#include "replay/engine/time.hpp"

namespace tracewind::replay {
namespace {

using Shipments = std::vector<Shipment>::const_iterator;

void run_burst(Shipments first, Shipments end, Traffic& traffic, FlowNetwork& network) {
  std::deque<std::pair<Transfer, Passage>> flows;
  double now_s = 0;
  for (auto shipment = first; shipment != end; ++shipment) {
    auto& flow = flows.emplace_back();
    flow.first.sender = static_cast<int32_t>(2 * traffic.results().flows.size());
    flow.first.receiver = flow.first.sender + 1;
    flow.first.bytes = shipment->bytes;
    flow.second = traffic.begin(flow.first, now_s);
    network.start(flow.second, now_s,
                  [&traffic, &flow, &now_s] { traffic.end(flow.first, flow.second, now_s); });
  }
  while (traffic.flows_in_flight() > 0) {
    now_s = network.next_event_s(now_s);
    if (now_s > kHorizonS) throw std::overflow_error("the predicted time is centuries");
    network.advance(now_s);
  }
  network.next_event_s(now_s);  // the solver forgets the last flows
}

// Takes the loads off the links that were crossed since `first_crossing`, so that each burst has its own.
void collect_loads(int32_t burst, size_t first_crossing, TimedBursts& timed) {
  const std::vector<FlowLinkRow>& crossings = timed.results.flow_links;
  for (size_t crossing = first_crossing; crossing < crossings.size(); ++crossing) {
    const int32_t link = crossings[crossing].link_id;
    LinkLoadRow& load = timed.results.links[link];
    if (load.flows > 0) timed.loads.push_back({std::exchange(load, {}), burst, link});
  }
}

}  // namespace

TimedBursts time_bursts(const std::vector<Shipment>& shipments, const Messaging& messaging,
                        platforms::Fabric& fabric) {
  Plan ends;  // each flow has two ranks of its own
  for (const Shipment& each : shipments)
    ends.node_of_rank.insert(ends.node_of_rank.end(), {each.from_node, each.to_node});
  ends.messaging = messaging;
  TimedBursts timed;
  Traffic traffic(fabric, ends, timed.results);
  FlowNetwork network(fabric, timed.results);
  for (auto first = shipments.begin(); first != shipments.end();) {
    const int32_t burst = first->burst;
    const auto end =
        std::find_if(first, shipments.end(), [&](const Shipment& each) { return each.burst != burst; });
    const size_t first_crossing = timed.results.flow_links.size();
    run_burst(std::exchange(first, end), end, traffic, network);
    collect_loads(burst, first_crossing, timed);
  }
  return timed;
}

}  // namespace tracewind::replay
