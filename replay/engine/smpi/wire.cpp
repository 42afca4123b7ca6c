#include "replay/engine/smpi/wire.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "replay/engine/network/flow_network.hpp"
#include "replay/engine/time.hpp"

namespace tracewind::replay {
namespace {

// SimGrid's flow is only a token, with no links and a latency that never runs out. Our network ends it.
class FastWire final : public Wire {
 public:
  FastWire(const platforms::Fabric& fabric, Results& results) : network_(fabric, results) {}

  void describe(const Passage&, compat::SimgridRoute&, double& latency_s) override {
    latency_s += 2 * kHorizonS;
  }
  double carry(const Passage& passage, compat::Action& flow) override {
    network_.start(passage, compat::s4u::Engine::get_clock(),
                   [&flow] { flow.finish(compat::Action::State::FINISHED); });
    return 1;
  }
  double latency_factor(const Passage&) const override { return 1; }

  double next_event_s(double now_s) override { return network_.next_event_s(now_s); }
  void advance(double now_s) override { network_.advance(now_s); }

 private:
  FlowNetwork network_;
};

// SimGrid weighs a flow's share by its route's latency. So each route claims the latency that gives its
// weight, and the latency factor puts the true value back.
class ReferenceWire final : public Wire {
 public:
  explicit ReferenceWire(const platforms::Fabric& fabric) : fabric_(fabric) {
    link_zone_->set_network_model(compat::root_zone().get_impl()->get_network_model());
  }

  void describe(const Passage& passage, compat::SimgridRoute& links, double& latency_s) override {
    while (links_.size() < fabric_.links().size()) add_link(fabric_.links()[links_.size()].capacity);
    for (const platforms::LinkId link : passage.route.links)
      links.link_list_.push_back(links_[link]->get_impl());
    latency_s += 1 / passage.weight;
  }
  double carry(const Passage& passage, compat::Action& flow) override {
    return flow.get_cost() / passage.wire_bytes;
  }
  double latency_factor(const Passage& passage) const override { return passage.latency_s * passage.weight; }

  double next_event_s(double) override { return kNever; }
  void advance(double) override {}

 private:
  void add_link(const platforms::LinkClass& capacity) {
    constexpr double kAsGoodAsUnlimited = 1e30;  // SimGrid's solver cannot take infinity
    using Policy = compat::s4u::Link::SharingPolicy;
    const Policy policy = capacity.sharing == platforms::Sharing::kFatPipe ? Policy::FATPIPE : Policy::SHARED;
    const double bytes_per_s = std::min(capacity.bytes_per_s, kAsGoodAsUnlimited);
    links_.push_back(link_zone_->new_link("tracewind/" + std::to_string(links_.size()), bytes_per_s)
                         ->set_sharing_policy(policy)
                         ->seal());
  }

  const platforms::Fabric& fabric_;
  // A sealed zone takes no new links, and one without a parent is never sealed. It lives as long as SimGrid
  // does.
  compat::Zone* link_zone_ = new compat::Zone("tracewind/links", nullptr);
  std::vector<compat::s4u::Link*> links_;
};

}  // namespace

std::unique_ptr<Wire> make_fast_wire(const platforms::Fabric& fabric, Results& results) {
  return std::make_unique<FastWire>(fabric, results);
}

std::unique_ptr<Wire> make_reference_wire(const platforms::Fabric& fabric) {
  return std::make_unique<ReferenceWire>(fabric);
}

}  // namespace tracewind::replay
