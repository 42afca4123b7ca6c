#include "replay/engine/border/outputs.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "store/columns.hpp"
#include "store/none.hpp"

namespace tracewind::replay {
namespace {

template <class Row>
nanobind::dict taken(std::vector<Row>& rows) {
  return to_columns(std::exchange(rows, {}));
}

// Counts the links that were used in the order of their ids, which may have gaps.
class LinkNumbers {
 public:
  explicit LinkNumbers(const platforms::Fabric& fabric) : numbers_(fabric.id_count(), kNone) {
    for (const platforms::UsedLink& link : fabric.used_links()) numbers_[link.id] = 0;
    for (int32_t& number : numbers_) {
      if (number != kNone) number = count_++;
    }
  }

  template <class Row>
  std::vector<Row>& renumbered(std::vector<Row>& rows) const {
    for (Row& row : rows) row.link_id = numbers_[row.link_id];
    return rows;
  }

  std::vector<platforms::UsedLink> in_order(const std::vector<platforms::UsedLink>& links) const {
    std::vector<platforms::UsedLink> ordered(count_);
    for (const platforms::UsedLink& link : links) ordered[numbers_[link.id]] = link;
    return ordered;
  }

  std::vector<LinkLoadRow>& without_gaps(std::vector<LinkLoadRow>& by_id) const {
    by_id.resize(numbers_.size());
    for (size_t id = 0; id < numbers_.size(); ++id) {
      if (numbers_[id] != kNone) by_id[numbers_[id]] = by_id[id];
    }
    by_id.resize(count_);
    return by_id;
  }

 private:
  std::vector<int32_t> numbers_;  // by id
  int32_t count_ = 0;
};

// With batches, a link can hold a flow back in several spells.
std::vector<FlowDelayRow>& one_row_for_each_pair(std::vector<FlowDelayRow>& delays) {
  const auto pair_of = [](const FlowDelayRow& row) { return std::pair(row.flow, row.link_id); };
  std::sort(delays.begin(), delays.end(), [&](auto& a, auto& b) { return pair_of(a) < pair_of(b); });
  size_t kept = 0;
  for (const FlowDelayRow& row : delays) {
    if (kept > 0 && pair_of(delays[kept - 1]) == pair_of(row)) {
      delays[kept - 1].delay_ns += row.delay_ns;
    } else {
      delays[kept++] = row;
    }
  }
  delays.resize(kept);
  return delays;
}

}  // namespace

nanobind::dict tables_of(Results& results, TimedBursts* bursts, const platforms::Fabric& fabric) {
  const LinkNumbers links(fabric);
  nanobind::dict tables;
  tables["ops"] = taken(results.ops);
  tables["ranks"] = taken(results.ranks);
  tables["breakdown"] = taken(results.breakdown);
  tables["waits"] = taken(results.waits);
  tables["stints"] = taken(results.stints);
  tables["stalls"] = taken(results.stalls);
  tables["flows"] = taken(results.flows);
  tables["relays"] = taken(results.relays);
  tables["flow_links"] = taken(links.renumbered(results.flow_links));
  tables["flow_delays"] = taken(links.renumbered(one_row_for_each_pair(results.flow_delays)));
  tables["flow_totals"] = taken(results.flow_totals);
  tables["link_loads"] = taken(links.without_gaps(results.links));
  tables["links"] = to_columns(links.in_order(fabric.used_links()));
  tables["stuck"] = taken(results.stuck);
  if (bursts != nullptr) {
    tables["burst_flows"] = taken(bursts->results.flows);
    tables["burst_flow_links"] = taken(links.renumbered(bursts->results.flow_links));
    tables["burst_flow_delays"] = taken(links.renumbered(one_row_for_each_pair(bursts->results.flow_delays)));
    tables["burst_loads"] = taken(links.renumbered(bursts->loads));
  }
  return tables;
}

}  // namespace tracewind::replay
