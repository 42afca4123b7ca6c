#include "replay/engine/network/busy_links.hpp"

#include <algorithm>

#include "replay/engine/time.hpp"

namespace tracewind::replay {

void BusyLinks::begin(Transfer& transfer, double now_s, Passage& passage) {
  traffic_.begin(transfer, now_s, passage);
  links_.resize(traffic_.fabric().id_count());
  for (const platforms::LinkId link : passage.route.links) {
    traffic_.load_of(link).bytes += transfer.bytes;
    ++traffic_.load_of(link).flows;
    ++links_[link].flows;
  }
}

void BusyLinks::end(Transfer& transfer, double now_s, const Passage& passage) {
  const std::vector<platforms::LinkId>& links = passage.route.links;
  const int64_t end_ns = to_ns(now_s);
  const int64_t drained_from_ns = std::min(to_ns(transfer.draining_from_s), end_ns);
  for (const platforms::LinkId link : links) release_link(link, drained_from_ns, end_ns);
  traffic_.fabric().release(links.data(), links.size());
  traffic_.end(transfer, now_s);
}

void BusyLinks::release_link(platforms::LinkId link, int64_t drained_from_ns, int64_t end_ns) {
  auto& spells = links_[link].busy_spells_ns;
  int64_t& busy_ns = traffic_.load_of(link).busy_ns;
  for (; !spells.empty() && spells.back().second >= drained_from_ns; spells.pop_back()) {
    busy_ns -= spells.back().second - spells.back().first;
    drained_from_ns = std::min(drained_from_ns, spells.back().first);
  }
  busy_ns += end_ns - drained_from_ns;
  spells.emplace_back(drained_from_ns, end_ns);
  if (--links_[link].flows == 0) spells.clear();
}

}  // namespace tracewind::replay
