#include "replay/engine/network/traffic.hpp"

#include <algorithm>
#include <optional>

#include "replay/engine/time.hpp"

namespace tracewind::replay {
namespace {

// Those that serve both directions of a pair have negative numbers.
std::optional<int64_t> connection_of(const Transfer& transfer, const Plan& plan) {
  const Delivery delivery = plan.messaging.delivery;
  if (delivery == Delivery::kConcurrent) return std::nullopt;
  const auto ranks = static_cast<int64_t>(plan.node_of_rank.size());
  if (delivery == Delivery::kInOrder || !transfer.is_eager)
    return (transfer.sender * ranks) + transfer.receiver;
  const auto [low, high] = std::minmax(transfer.sender, transfer.receiver);
  return -1 - ((low * ranks) + high);
}

}  // namespace

Passage Traffic::begin(Transfer& transfer, double now_s) {
  const int64_t from_node = node_of_rank_[transfer.sender];
  if (transfer.new_node != kNone) node_of_rank_[transfer.receiver] = transfer.new_node;
  Passage passage =
      book_passage(fabric_, plan_.messaging, from_node, node_of_rank_[transfer.receiver], transfer.bytes);
  passage.flow = transfer.flow = static_cast<int64_t>(results_.flows.size());
  passage.connection = connection_of(transfer, plan_);
  const platforms::Route& route = passage.route;
  transfer.start_s = now_s;
  transfer.ideal_end_s = now_s + passage.alone_s();
  results_.flows.push_back({transfer.message, transfer.sender, transfer.receiver, transfer.bytes,
                            transfer.path, route.hops, to_ns(now_s)});
  links_.resize(fabric_.links().size());
  results_.links.resize(fabric_.links().size());
  int32_t hop = 0;
  for (const platforms::LinkId link : route.links) {
    results_.flow_links.push_back({passage.flow, hop++, link});
    results_.links[link].bytes += transfer.bytes;
    ++results_.links[link].flows;
    ++links_[link].flows;
  }
  ++flows_in_flight_;
  count_flow(transfer.sender, +1, now_s);
  count_flow(transfer.receiver, +1, now_s);
  return passage;
}

void Traffic::end(Transfer& transfer, const Passage& passage, double now_s) {
  transfer.end_s = now_s;
  // A difference that is only rounding must not show as a nanosecond of congestion.
  if (now_s - transfer.ideal_end_s < 10 * kSimultaneousS) transfer.ideal_end_s = now_s;
  FlowRow& row = results_.flows[passage.flow];
  row.end_ns = to_ns(now_s);
  row.ideal_ns = to_ns(transfer.ideal_end_s) - row.start_ns;
  const int64_t drained_from_ns = std::min(to_ns(transfer.start_s + passage.latency_s), row.end_ns);
  for (const platforms::LinkId link : passage.route.links) release_link(link, drained_from_ns, row.end_ns);
  fabric_.release(passage.route);
  --flows_in_flight_;
  count_flow(transfer.sender, -1, now_s);
  count_flow(transfer.receiver, -1, now_s);
}

double Traffic::communicating_s(int32_t rank, double now_s) const {
  const RankLoad& load = ranks_[rank];
  return load.total_s + (load.flows > 0 ? now_s - load.since_s : 0);
}

void Traffic::count_flow(int32_t rank, int change, double now_s) {
  ranks_[rank] = {ranks_[rank].flows + change, now_s, communicating_s(rank, now_s)};
}

void Traffic::release_link(platforms::LinkId link, int64_t drained_from_ns, int64_t end_ns) {
  auto& spells = links_[link].busy_spells_ns;
  int64_t& busy_ns = results_.links[link].busy_ns;
  for (; !spells.empty() && spells.back().second >= drained_from_ns; spells.pop_back()) {
    busy_ns -= spells.back().second - spells.back().first;
    drained_from_ns = std::min(drained_from_ns, spells.back().first);
  }
  busy_ns += end_ns - drained_from_ns;
  spells.emplace_back(drained_from_ns, end_ns);
  if (--links_[link].flows == 0) spells.clear();
}

}  // namespace tracewind::replay
