// The fast network: a flow waits out its route's latency, then drains at its max-min rate. On a
// connection it also waits for the flows ahead of it.
#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <optional>
#include <unordered_map>
#include <vector>

#include "platforms/topology/fabric.hpp"
#include "replay/engine/network/contention.hpp"
#include "replay/engine/network/max_min.hpp"
#include "replay/engine/network/passage.hpp"

namespace tracewind::replay {

class FlowNetwork {
 public:
  FlowNetwork(const platforms::Fabric& fabric, Results& results)
      : fabric_(fabric), contention_(fabric, results) {}

  void start(const Passage& passage, double now_s, std::function<void()> on_end);

  // Brings the rates up to date, and returns when the next flow starts to drain or ends.
  double next_event_s(double now_s);

  // Handles the events that are due.
  void advance(double now_s);

 private:
  using FlowId = MaxMinSolver::FlowId;

  struct Flow {
    std::vector<MaxMinSolver::Load> loads;
    double weight = 1;  // the solver's rate is for each unit of this
    double ceiling_bytes_per_s = 0;
    double bytes_left = 0;  // as of `updated_s`
    double updated_s = 0;
    double bytes_per_s = 0;
    std::optional<int64_t> connection;
    bool is_draining = false;
    uint64_t event = 0;  // the only one of its events that still holds
    std::function<void()> on_end;
  };
  struct Event {
    double time_s;
    uint64_t number;
    FlowId flow;

    bool operator>(const Event& other) const {
      return time_s != other.time_s ? time_s > other.time_s : number > other.number;
    }
  };

  FlowId claim_id();
  void queue_up(FlowId id, double now_s);
  void start_draining(FlowId id, double now_s);
  void end(FlowId id, double now_s);
  void schedule(FlowId id, double time_s);
  void set_rate(FlowId id, double bytes_per_s, double now_s);
  void drop_outdated_events();
  Event pop_event();
  bool is_outdated(const Event& event) const { return flows_[event.flow].event != event.number; }

  const platforms::Fabric& fabric_;
  MaxMinSolver solver_;
  Contention contention_;
  std::vector<Flow> flows_;
  std::vector<FlowId> free_ids_;
  std::unordered_map<int64_t, std::list<FlowId>> queues_;  // by connection; the first of each drains
  std::vector<Event> events_;                              // a heap, the earliest on top
  uint64_t event_count_ = 0;
};

}  // namespace tracewind::replay
