#include "replay/engine/network/flow_network.hpp"

#include <algorithm>
#include <utility>

#include "replay/engine/time.hpp"

namespace tracewind::replay {

void FlowNetwork::start(const Passage& passage, double now_s, std::function<void()> on_end) {
  const std::vector<platforms::Link>& links = fabric_.links();
  while (solver_.link_count() < links.size())
    solver_.add_link(links[solver_.link_count()].capacity.bytes_per_s);
  const FlowId id = claim_id();
  Flow& flow = flows_[id];
  flow.loads.clear();
  for (const LinkUse use : passage.shared_links)
    flow.loads.emplace_back(use.link, use.share * passage.weight);
  flow.weight = passage.weight;
  flow.ceiling_bytes_per_s = passage.ceiling_bytes_per_s;
  flow.bytes_left = passage.wire_bytes;
  flow.bytes_per_s = 0;
  flow.connection = passage.connection;
  flow.is_draining = false;
  flow.on_end = std::move(on_end);
  contention_.start(id, passage);
  schedule(id, now_s + passage.latency_s);
}

double FlowNetwork::next_event_s(double now_s) {
  for (const FlowId id : solver_.solve()) {
    const double bytes_per_s = solver_.rate(id) * flows_[id].weight;
    set_rate(id, bytes_per_s, now_s);
    contention_.drain(id, bytes_per_s, solver_.bottleneck(id), now_s);
  }
  drop_outdated_events();
  return events_.empty() ? kNever : events_.front().time_s;
}

void FlowNetwork::advance(double now_s) {
  while (!events_.empty() && events_.front().time_s <= now_s + kSimultaneousS) {
    const Event event = pop_event();
    if (is_outdated(event)) continue;
    if (flows_[event.flow].is_draining) {
      end(event.flow, now_s);
    } else {
      queue_up(event.flow, now_s);
    }
  }
}

void FlowNetwork::queue_up(FlowId id, double now_s) {
  if (const std::optional<int64_t> connection = flows_[id].connection) {
    std::list<FlowId>& queue = queues_[*connection];
    queue.push_back(id);
    if (queue.size() > 1) {
      contention_.queue_up(id, now_s);
      return;
    }
  }
  start_draining(id, now_s);
}

void FlowNetwork::start_draining(FlowId id, double now_s) {
  Flow& flow = flows_[id];
  flow.is_draining = true;
  flow.updated_s = now_s;
  solver_.add_flow(id, flow.loads, flow.ceiling_bytes_per_s / flow.weight);
}

void FlowNetwork::end(FlowId id, double now_s) {
  solver_.remove_flow(id);
  contention_.end(id, now_s);
  free_ids_.push_back(id);
  if (const std::optional<int64_t> connection = flows_[id].connection) {
    std::list<FlowId>& queue = queues_[*connection];
    queue.pop_front();
    if (queue.empty()) {
      queues_.erase(*connection);
    } else {
      start_draining(queue.front(), now_s);
    }
  }
  std::exchange(flows_[id].on_end, nullptr)();
}

FlowNetwork::FlowId FlowNetwork::claim_id() {
  if (free_ids_.empty()) {
    flows_.emplace_back();
    return static_cast<FlowId>(flows_.size() - 1);
  }
  const FlowId id = free_ids_.back();
  free_ids_.pop_back();
  return id;
}

void FlowNetwork::schedule(FlowId id, double time_s) {
  flows_[id].event = ++event_count_;
  events_.push_back({time_s, event_count_, id});
  std::push_heap(events_.begin(), events_.end(), std::greater<>());
}

void FlowNetwork::set_rate(FlowId id, double bytes_per_s, double now_s) {
  Flow& flow = flows_[id];
  if (bytes_per_s == flow.bytes_per_s) return;
  flow.bytes_left = std::max(0.0, flow.bytes_left - (flow.bytes_per_s * (now_s - flow.updated_s)));
  flow.updated_s = now_s;
  flow.bytes_per_s = bytes_per_s;
  schedule(id, now_s + (flow.bytes_left / bytes_per_s));
}

// A change of rate leaves the flow's old event in the heap, which is cheaper than finding it.
void FlowNetwork::drop_outdated_events() {
  constexpr size_t kMostEventsPerFlow = 4;
  if (events_.size() > kMostEventsPerFlow * flows_.size()) {
    events_.erase(
        std::remove_if(events_.begin(), events_.end(), [&](const Event& e) { return is_outdated(e); }),
        events_.end());
    std::make_heap(events_.begin(), events_.end(), std::greater<>());
  }
  while (!events_.empty() && is_outdated(events_.front())) pop_event();
}

FlowNetwork::Event FlowNetwork::pop_event() {
  std::pop_heap(events_.begin(), events_.end(), std::greater<>());
  const Event event = events_.back();
  events_.pop_back();
  return event;
}

}  // namespace tracewind::replay
