#include "replay/engine/network/passage.hpp"

#include <algorithm>

namespace tracewind::replay {
namespace {

void use_links(const platforms::Fabric& fabric, const platforms::Route& route, double share,
               Passage& passage) {
  std::vector<LinkUse>& uses = passage.shared_links;
  for (const platforms::LinkId link : route.links) {
    const platforms::LinkClass& capacity = fabric.links()[link].capacity;
    double load = share;
    if (capacity.sharing != platforms::Sharing::kFatPipe) {
      const auto used = std::find_if(uses.begin(), uses.end(), [&](LinkUse use) { return use.link == link; });
      load = used == uses.end() ? uses.emplace_back(LinkUse{link, share}).share : used->share += share;
    }
    passage.ceiling_bytes_per_s = std::min(passage.ceiling_bytes_per_s, capacity.bytes_per_s / load);
  }
}

// As with TCP, a flow's share falls as its round trip grows (Velho and Legrand, 2009).
double weight_of(const platforms::Fabric& fabric, const platforms::Route& route, double rtt_weight_bytes) {
  double delay_s = route.latency_s;
  for (const platforms::LinkId link : route.links)
    delay_s += rtt_weight_bytes / fabric.links()[link].capacity.bytes_per_s;
  return delay_s > 0 ? 1 / delay_s : 1;
}

}  // namespace

Passage book_passage(platforms::Fabric& fabric, const Messaging& messaging, int64_t from_node,
                     int64_t to_node, int64_t bytes) {
  Passage passage;
  passage.route = fabric.route(from_node, to_node);
  const platforms::Route& route = passage.route;
  const int64_t size_bytes = bytes + kEnvelopeBytes;
  passage.latency_s = (route.latency_s * messaging.latency_factor.at(size_bytes)) + messaging.extra_latency_s;
  passage.wire_bytes = static_cast<double>(size_bytes) / messaging.bandwidth_factor.at(size_bytes);
  passage.ceiling_bytes_per_s = route.bytes_per_s;
  passage.shared_links.reserve(route.links.size());
  use_links(fabric, route, 1, passage);
  if (messaging.ack_share > 0) {
    const platforms::Route back = fabric.route(to_node, from_node);
    use_links(fabric, back, messaging.ack_share, passage);
    fabric.release(back);
  }
  if (messaging.window_bytes > 0 && route.latency_s > 0) {
    passage.ceiling_bytes_per_s =
        std::min(passage.ceiling_bytes_per_s, messaging.window_bytes / (2 * route.latency_s));
  }
  if (messaging.rtt_weight_bytes) passage.weight = weight_of(fabric, route, *messaging.rtt_weight_bytes);
  return passage;
}

}  // namespace tracewind::replay
