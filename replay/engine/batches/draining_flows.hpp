// The flows that are draining, with their routes, laid out for a solver that streams over them. They are
// grouped by their senders' neighbourhood, so that the links of one group stay in the cache.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "platforms/topology/fabric.hpp"
#include "replay/engine/cache.hpp"
#include "replay/engine/transfer.hpp"

namespace tracewind::replay {

// Links of a flow's route, followed by those of its acknowledgements.
struct Crossings {
  const platforms::LinkId* links = nullptr;
  uint32_t on_route = 0, count = 0;

  void prefetch_ids() const { prefetch(links, count * sizeof(platforms::LinkId)); }
};

struct DrainingFlow {
  Transfer* transfer;  // null once it has ended
  double bytes_left;   // as of `updated_s`
  double updated_s;
  double bytes_per_s;
  double ceiling_bytes_per_s;
  double booked_s;  // what `soonest_end_s` was when `bottleneck` began to hold it back
  float weight;
  platforms::LinkId bottleneck;
  int32_t trunk;
  uint32_t first_link, links_on_route, link_count;  // without its trunk's

  // An unlimited rate for no time leaves bytes that are not a number, and `max` in this order drops those.
  double end_s() const { return updated_s + std::max(0.0, bytes_left / bytes_per_s); }
  // If it were alone from `now_s` on.
  double soonest_end_s(double now_s) const { return now_s + (bytes_left / ceiling_bytes_per_s); }
};

class DrainingFlows {
 public:
  // Holds until the next `sweep`.
  using Handle = uint64_t;

  explicit DrainingFlows(size_t ranks) : groups_((ranks >> kGroupBits) + 1) {}

  Handle add(int32_t sender, DrainingFlow flow, Crossings crossings) {
    Group& group = groups_[sender >> kGroupBits];
    flow.first_link = static_cast<uint32_t>(group.links.size());
    flow.links_on_route = crossings.on_route;
    flow.link_count = crossings.count;
    group.links.insert(group.links.end(), crossings.links, crossings.links + crossings.count);
    group.flows.push_back(flow);
    ++count_;
    return handle_of(sender >> kGroupBits, group.flows.size() - 1);
  }

  void remove(Handle handle) {
    at(handle).transfer = nullptr;
    --count_;
    ++removed_;
  }

  int64_t count() const { return count_; }
  // Those that take up room until the next `sweep`.
  int64_t removed() const { return removed_; }
  DrainingFlow& at(Handle handle) {
    return groups_[handle >> kIndexBits].flows[static_cast<uint32_t>(handle)];
  }
  Crossings crossings_of(Handle handle) { return groups_[handle >> kIndexBits].crossings_of(at(handle)); }

  // Visits each flow, with its new handle, and closes the gaps as it goes. Each link is announced a little
  // before.
  template <class Announce, class Visit>
  void sweep(const Announce& announce, const Visit& visit) {
    for (size_t index = 0; index < groups_.size(); ++index) {
      Group& group = groups_[index];
      size_t announced = 0;
      size_t flows = 0;
      uint32_t links = 0;
      for (const DrainingFlow& old : group.flows) {
        if (old.transfer == nullptr) continue;
        for (const size_t end = std::min(old.first_link + kLinksAhead, group.links.size()); announced < end;
             ++announced)
          announce(group.links[announced]);
        DrainingFlow& flow = group.flows[flows] = old;
        for (uint32_t link = 0; link < flow.link_count; ++link)
          group.links[links + link] = group.links[flow.first_link + link];
        flow.first_link = std::exchange(links, links + flow.link_count);
        visit(flow, group.crossings_of(flow), handle_of(index, flows++));
      }
      group.flows.resize(flows);
      group.links.resize(links);
    }
    removed_ = 0;
  }

 private:
  static constexpr int kGroupBits = 8;
  static constexpr int kIndexBits = 32;
  static constexpr size_t kLinksAhead = 64;

  struct Group {
    std::vector<DrainingFlow> flows;
    std::vector<platforms::LinkId> links;

    Crossings crossings_of(const DrainingFlow& flow) const {
      return {links.data() + flow.first_link, flow.links_on_route, flow.link_count};
    }
  };

  static Handle handle_of(uint64_t group, uint64_t index) { return (group << kIndexBits) + index; }

  std::vector<Group> groups_;
  int64_t count_ = 0;
  int64_t removed_ = 0;
};

}  // namespace tracewind::replay
