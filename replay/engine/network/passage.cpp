#include "replay/engine/network/passage.hpp"

#include <algorithm>

namespace tracewind::replay {
namespace {

void use_links(const platforms::Fabric& fabric, const platforms::Route& route, double share,
               std::vector<LinkUse>& uses) {
  for (const platforms::LinkId link : route.links) {
    if (fabric.capacity_of(link).sharing == platforms::Sharing::kFatPipe) continue;
    const auto used = std::find_if(uses.begin(), uses.end(), [&](LinkUse use) { return use.link == link; });
    (used == uses.end() ? uses.emplace_back(LinkUse{link, 0}) : *used).share += share;
  }
}

// A flow can be in its own way, with its acknowledgements or on a detour.
double rate_alone(const platforms::Fabric& fabric, const Passage& passage, double ack_share) {
  double bytes_per_s = passage.route.bytes_per_s;
  if (ack_share == 0 && !passage.route.may_repeat_links) return bytes_per_s;
  if (ack_share > 0) bytes_per_s = std::min(bytes_per_s, passage.way_back.bytes_per_s / ack_share);
  std::vector<LinkUse> uses;
  uses.reserve(passage.route.links.size() + passage.way_back.links.size());
  list_shared_links(fabric, passage, ack_share, uses);
  for (const LinkUse use : uses)
    bytes_per_s = std::min(bytes_per_s, fabric.capacity_of(use.link).bytes_per_s / use.share);
  return bytes_per_s;
}

// As with TCP, a flow's share falls as its round trip grows (Velho and Legrand, 2009).
double weight_of(const platforms::Fabric& fabric, const platforms::Route& route, double rtt_weight_bytes) {
  double delay_s = route.latency_s;
  for (const platforms::LinkId link : route.links)
    delay_s += rtt_weight_bytes / fabric.capacity_of(link).bytes_per_s;
  return delay_s > 0 ? 1 / delay_s : 1;
}

}  // namespace

void book_passage(platforms::Fabric& fabric, const Messaging& messaging, int64_t from_node, int64_t to_node,
                  const Transfer& transfer, Passage& passage) {
  fabric.route(from_node, to_node, transfer.key(), passage.route);
  if (messaging.ack_share > 0) {
    fabric.route(to_node, from_node, ~transfer.key(), passage.way_back);
    fabric.release(passage.way_back.links.data(), passage.way_back.links.size());
  }
  const platforms::Route& route = passage.route;
  const int64_t size_bytes = transfer.bytes + kEnvelopeBytes;
  passage.latency_s = (route.latency_s * messaging.latency_factor.at(size_bytes)) + messaging.extra_latency_s;
  passage.wire_bytes = static_cast<double>(size_bytes) / messaging.bandwidth_factor.at(size_bytes);
  passage.ceiling_bytes_per_s = rate_alone(fabric, passage, messaging.ack_share);
  if (messaging.window_bytes > 0 && route.latency_s > 0) {
    passage.ceiling_bytes_per_s =
        std::min(passage.ceiling_bytes_per_s, messaging.window_bytes / (2 * route.latency_s));
  }
  if (messaging.rtt_weight_bytes) passage.weight = weight_of(fabric, route, *messaging.rtt_weight_bytes);
}

void list_shared_links(const platforms::Fabric& fabric, const Passage& passage, double ack_share,
                       std::vector<LinkUse>& uses) {
  uses.clear();
  use_links(fabric, passage.route, 1, uses);
  use_links(fabric, passage.way_back, ack_share, uses);
}

platforms::LinkId narrowest_link(const platforms::Fabric& fabric, const Passage& passage) {
  const std::vector<platforms::LinkId>& links = passage.route.links;
  const auto narrowest = std::min_element(links.begin(), links.end(), [&](auto a, auto b) {
    return fabric.capacity_of(a).bytes_per_s < fabric.capacity_of(b).bytes_per_s;
  });
  return narrowest == links.end() ? kNone : *narrowest;
}

}  // namespace tracewind::replay
