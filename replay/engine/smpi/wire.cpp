#include "replay/engine/smpi/wire.hpp"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <vector>

#include "replay/engine/network/busy_links.hpp"
#include "replay/engine/time.hpp"

namespace tracewind::replay {
namespace {

// SimGrid's flow is only a token, with no links and a latency that never runs out. Our network ends it.
class FastWire final : public Wire {
 public:
  explicit FastWire(Network& network) : network_(network) {}

  void describe(Transfer& transfer, compat::SimgridRoute&, double& latency_s) override {
    network_.start(transfer, compat::s4u::Engine::get_clock());
    latency_s += 2 * kHorizonS;
  }
  double carry(const Transfer& transfer, compat::Action& flow) override {
    tokens_[&transfer] = &flow;
    return 1;
  }
  double latency_factor(const Transfer&) const override { return 1; }
  void note_end(Transfer& transfer) override { tokens_.erase(&transfer); }

  double next_event_s(double now_s) override { return network_.next_event_s(now_s); }
  void advance(double now_s) override {
    arrived_.clear();
    network_.advance(now_s, arrived_);
    for (const Transfer* transfer : arrived_) tokens_.at(transfer)->finish(compat::Action::State::FINISHED);
  }

 private:
  Network& network_;
  std::unordered_map<const Transfer*, compat::Action*> tokens_;
  std::vector<Transfer*> arrived_;
};

// SimGrid weighs a flow's share by its route's latency. So each route claims the latency that gives its
// weight, and the latency factor puts the true value back.
class ReferenceWire final : public Wire {
 public:
  explicit ReferenceWire(Traffic& traffic) : fabric_(traffic.fabric()), busy_links_(traffic) {
    link_zone_->set_network_model(compat::root_zone().get_impl()->get_network_model());
  }

  void describe(Transfer& transfer, compat::SimgridRoute& links, double& latency_s) override {
    Passage& passage = passages_[&transfer];
    busy_links_.begin(transfer, compat::s4u::Engine::get_clock(), passage);
    while (links_.size() < fabric_.id_count())
      add_link(fabric_.capacity_of(static_cast<platforms::LinkId>(links_.size())));
    for (const platforms::LinkId link : passage.route.links)
      links.link_list_.push_back(links_[link]->get_impl());
    latency_s += 1 / passage.weight;
  }
  double carry(const Transfer& transfer, compat::Action& flow) override {
    return flow.get_cost() / passages_.at(&transfer).wire_bytes;
  }
  double latency_factor(const Transfer& transfer) const override {
    const Passage& passage = passages_.at(&transfer);
    return passage.latency_s * passage.weight;
  }
  void note_end(Transfer& transfer) override {
    busy_links_.end(transfer, compat::s4u::Engine::get_clock(), passages_.extract(&transfer).mapped());
  }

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
  BusyLinks busy_links_;
  std::unordered_map<const Transfer*, Passage> passages_;
  // A sealed zone takes no new links, and one without a parent is never sealed. It lives as long as SimGrid
  // does.
  compat::Zone* link_zone_ = new compat::Zone("tracewind/links", nullptr);
  std::vector<compat::s4u::Link*> links_;
};

}  // namespace

std::unique_ptr<Wire> make_fast_wire(Network& network) { return std::make_unique<FastWire>(network); }

std::unique_ptr<Wire> make_reference_wire(Traffic& traffic) {
  return std::make_unique<ReferenceWire>(traffic);
}

}  // namespace tracewind::replay
