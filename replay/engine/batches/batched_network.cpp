#include "replay/engine/batches/batched_network.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace tracewind::replay {
namespace {

// benchmarks/precision.py shows that these keep the elapsed time within the precision.
constexpr double kBatchPerPrecision = 4;
constexpr double kUnsettledPerPrecision = 1;
constexpr int kMostPasses = 20;

constexpr int64_t kFewRemoved = 4096;

}  // namespace

BatchedNetwork::BatchedNetwork(Traffic& traffic, double precision)
    : traffic_(traffic),
      precision_(precision),
      cadence_(kBatchPerPrecision * precision),
      levels_(traffic),
      flows_(traffic.ranks()) {}

void BatchedNetwork::start(Transfer& transfer, double now_s) {
  traffic_.begin(transfer, now_s, passage_);
  levels_.add_new_links();
  const std::vector<platforms::LinkId>& route = passage_.route.links;
  Approach& approach = approaches_.take();
  approach.transfer = &transfer;
  approach.bytes = transfer.bytes;
  approach.latency_s = passage_.latency_s;
  approach.wire_bytes = passage_.wire_bytes;
  approach.ceiling_bytes_per_s = passage_.ceiling_bytes_per_s;
  approach.weight = static_cast<float>(passage_.weight);
  approach.sender = transfer.sender;
  approach.narrowest = traffic_.connection_of(transfer) ? narrowest_link(traffic_.fabric(), passage_) : kNone;
  approach.links_on_route = static_cast<uint32_t>(route.size());
  approach.links.assign(route.begin(), route.end());
  approach.links.insert(approach.links.end(), passage_.way_back.links.begin(), passage_.way_back.links.end());
  starts_.push({transfer.draining_from_s, transfer.flow, &approach});
}

double BatchedNetwork::next_event_s(double now_s) {
  if (cadence_.due_s() <= now_s + kSimultaneousS || flows_.removed() > flows_.count() + kFewRemoved)
    solve(now_s);
  return std::min({cadence_.due_s(), starts_.next_s(), ends_.next_s()});
}

void BatchedNetwork::advance(double now_s, std::vector<Transfer*>& arrived) {
  while (ends_.next_s() <= now_s + kSimultaneousS) {
    prefetch_ends();
    arrived.push_back(&end(ends_.pop().order, now_s));
  }
  while (starts_.next_s() <= now_s + kSimultaneousS) {
    prefetch_starts();
    queue_up(*starts_.pop().approach, now_s);
  }
}

void BatchedNetwork::queue_up(Approach& approach, double now_s) {
  const std::optional<int64_t> connection = traffic_.connection_of(*approach.transfer);
  if (!connection || connections_.join(*connection, &approach)) start_draining(approach, now_s);
}

void BatchedNetwork::start_draining(Approach& approach, double now_s) {
  if (approach.narrowest != kNone)
    traffic_.book_delay(*approach.transfer, approach.narrowest, now_s - approach.transfer->draining_from_s);
  const Crossings crossings = approach.crossings();
  const bool meets_others = levels_.join(crossings, approach.weight, approach.bytes, to_ns(now_s));
  DrainingFlow flow{};
  flow.transfer = approach.transfer;
  flow.bytes_left = approach.wire_bytes;
  flow.updated_s = now_s;
  flow.bytes_per_s = flow.ceiling_bytes_per_s = approach.ceiling_bytes_per_s;
  flow.weight = approach.weight;
  flow.bottleneck = kNone;
  if (meets_others) {
    set_rate(flow, levels_.limit_of(crossings), now_s);
    cadence_.note_change(now_s, approach.latency_s, flow.end_s() - now_s);
  }
  ends_.push({flow.end_s(), flows_.add(approach.sender, flow, crossings)});
  approaches_.give_back(approach);
}

Transfer& BatchedNetwork::end(DrainingFlows::Handle handle, double now_s) {
  const DrainingFlow& flow = flows_.at(handle);
  const Crossings crossings = flows_.crossings_of(handle);
  Transfer& transfer = *flow.transfer;
  if (flow.bottleneck != kNone) {
    const double lost_s = now_s - flow.updated_s - (flow.bytes_left / flow.ceiling_bytes_per_s);
    traffic_.book_delay(transfer, flow.bottleneck, flow.lost_s + lost_s);
  }
  if (levels_.leave(crossings, flow.weight, to_ns(now_s)))
    cadence_.note_change(now_s, transfer.draining_from_s - transfer.start_s,
                         now_s - transfer.draining_from_s);
  traffic_.fabric().release(crossings.links, crossings.on_route);
  traffic_.end(transfer, now_s);
  flows_.remove(handle);
  if (const std::optional<int64_t> connection = traffic_.connection_of(transfer)) {
    if (const std::optional<Approach*> next = connections_.leave(*connection)) start_draining(**next, now_s);
  }
  return transfer;
}

void BatchedNetwork::solve(double now_s) {
  const double settled = kUnsettledPerPrecision * precision_ * static_cast<double>(flows_.count());
  const double changed_s = cadence_.mean_change_s(now_s);
  for (int pass = 0; pass < kMostPasses; ++pass) {
    ends_.clear();
    flows_.sweep([&](platforms::LinkId link) { levels_.prefetch_level(link); },
                 [&](DrainingFlow& flow, Crossings crossings, DrainingFlows::Handle handle) {
                   const Limit limit = levels_.limit_of(crossings);
                   set_rate(flow, limit, std::max(changed_s, flow.updated_s));
                   levels_.gather(
                       crossings, flow.weight,
                       std::min(limit.level, static_cast<float>(flow.ceiling_bytes_per_s) / flow.weight));
                   ends_.push({std::max(flow.end_s(), now_s), handle});
                 });
    if (levels_.settle(to_ns(now_s)) <= settled) break;
  }
  cadence_.restart(flows_.count());
}

// A flow at a third of the rate that it would have alone loses two thirds of each second to its bottleneck.
void BatchedNetwork::set_rate(DrainingFlow& flow, Limit limit, double from_s) {
  const double spell_s = from_s - std::exchange(flow.updated_s, from_s);
  flow.bytes_left = std::max(flow.bytes_left - (flow.bytes_per_s * spell_s), 0.0);
  flow.lost_s += static_cast<float>(spell_s * (1 - (flow.bytes_per_s / flow.ceiling_bytes_per_s)));
  flow.bytes_per_s = std::min<double>(flow.ceiling_bytes_per_s, limit.level * flow.weight);
  if (flow.bytes_per_s == flow.ceiling_bytes_per_s || limit.link == flow.bottleneck) return;
  if (flow.bottleneck != kNone)
    traffic_.book_delay(*flow.transfer, flow.bottleneck, std::exchange(flow.lost_s, 0));
  flow.bottleneck = limit.link;
}

// Each line loads what the one before it points to, for an event that is one nearer.
void BatchedNetwork::prefetch_starts() {
  if (starts_.upcoming(3) == nullptr) return;
  prefetch(starts_.upcoming(3)->approach, sizeof(Approach));
  const Crossings crossings = starts_.upcoming(2)->approach->crossings();
  prefetch(crossings.links, crossings.count * sizeof(platforms::LinkId));
  levels_.prefetch_links(starts_.upcoming(1)->approach->crossings());
}

void BatchedNetwork::prefetch_ends() {
  if (ends_.upcoming(3) == nullptr) return;
  prefetch(&flows_.at(ends_.upcoming(3)->order));
  const Crossings crossings = flows_.crossings_of(ends_.upcoming(2)->order);
  prefetch(crossings.links, crossings.count * sizeof(platforms::LinkId));
  prefetch(flows_.at(ends_.upcoming(2)->order).transfer, sizeof(Transfer));
  levels_.prefetch_links(flows_.crossings_of(ends_.upcoming(1)->order));
  const Transfer& next = *flows_.at(ends_.upcoming(1)->order).transfer;
  traffic_.prefetch_ranks_of(next);
  prefetch(next.send.waiter(), 2 * kCacheLineBytes);
  prefetch(next.receive.waiter(), 2 * kCacheLineBytes);
}

}  // namespace tracewind::replay
