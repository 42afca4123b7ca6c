#include "replay/engine/network/contention.hpp"

#include <algorithm>

#include "replay/engine/time.hpp"

namespace tracewind::replay {
namespace {

constexpr double kFull = 1 - 1e-6;  // of a link's capacity: its load is a running sum, which gathers rounding

}  // namespace

void Contention::start(FlowId id, const Transfer& transfer, const std::vector<LinkUse>& links,
                       double alone_bytes_per_s) {
  flows_.resize(std::max(flows_.size(), static_cast<size_t>(id) + 1));
  links_.resize(traffic_.fabric().id_count());
  Flow& flow = flows_[id];
  flow.transfer = &transfer;
  flow.links = links;
  flow.alone_bytes_per_s = alone_bytes_per_s;
}

void Contention::queue_up(FlowId id, platforms::LinkId narrowest, double now_s) {
  Flow& flow = flows_[id];
  flow.bottleneck = narrowest;
  flow.since_s = now_s;
}

void Contention::drain(FlowId id, double bytes_per_s, platforms::LinkId bottleneck, double now_s) {
  Flow& flow = flows_[id];
  book_loss(flow, now_s);
  flow.bottleneck = bottleneck;
  if (bytes_per_s != flow.bytes_per_s) set_rate(flow, bytes_per_s, now_s);
}

void Contention::end(FlowId id, double now_s) {
  drain(id, 0, kNone, now_s);
  Flow& flow = flows_[id];
  for (const auto& [link, lost_s] : flow.lost_s) traffic_.book_delay(*flow.transfer, link, lost_s);
  flow.lost_s.clear();
}

void Contention::book_loss(Flow& flow, double now_s) {
  const double spell_s = now_s - std::exchange(flow.since_s, now_s);
  if (flow.bottleneck == kNone || spell_s == 0) return;
  auto loss = std::find_if(flow.lost_s.begin(), flow.lost_s.end(),
                           [&](const auto& each) { return each.first == flow.bottleneck; });
  if (loss == flow.lost_s.end()) loss = flow.lost_s.emplace(loss, flow.bottleneck, 0);
  loss->second += spell_s * (1 - (flow.bytes_per_s / flow.alone_bytes_per_s));
}

void Contention::set_rate(Flow& flow, double bytes_per_s, double now_s) {
  const int joins = static_cast<int>(bytes_per_s > 0) - static_cast<int>(flow.bytes_per_s > 0);
  for (const LinkUse use : flow.links) {
    Link& link = links_[use.link];
    if (now_s > link.since_s && link.flows > 1 && link.bytes_per_s >= kFull * capacity_of(use.link))
      traffic_.load_of(use.link).saturated_ns += to_ns(now_s) - to_ns(link.since_s);
    link.since_s = now_s;
    link.flows += joins;
    link.bytes_per_s = link.flows > 0 ? link.bytes_per_s + (use.share * (bytes_per_s - flow.bytes_per_s)) : 0;
  }
  flow.bytes_per_s = bytes_per_s;
}

}  // namespace tracewind::replay
