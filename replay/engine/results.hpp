// What a replay finds. results.py turns it into a run.
#pragma once

#include <cstdint>
#include <vector>

namespace tracewind::replay {

struct OpRow {
  int64_t end_ns;

  template <class Visit>
  static void columns(Visit visit) {
    visit("end_ns", &OpRow::end_ns);
  }
};

struct BreakdownRow {
  int32_t task = 0;
  int32_t path = 0;
  int64_t compute_ns = 0;
  int64_t wait_ns = 0;
  int64_t transfer_ns = 0;
  int64_t congestion_ns = 0;
  int64_t overhead_ns = 0;
  int64_t idle_ns = 0;
  int64_t hidden_ns = 0;

  template <class Visit>
  static void columns(Visit visit) {
    visit("task", &BreakdownRow::task);
    visit("path", &BreakdownRow::path);
    visit("compute_ns", &BreakdownRow::compute_ns);
    visit("wait_ns", &BreakdownRow::wait_ns);
    visit("transfer_ns", &BreakdownRow::transfer_ns);
    visit("congestion_ns", &BreakdownRow::congestion_ns);
    visit("overhead_ns", &BreakdownRow::overhead_ns);
    visit("idle_ns", &BreakdownRow::idle_ns);
    visit("hidden_ns", &BreakdownRow::hidden_ns);
  }
};

struct FlowRow {
  int64_t message;
  int32_t sender, receiver;
  int64_t bytes;
  int32_t path, hops;
  int64_t start_ns;
  int64_t end_ns = 0;
  int64_t ideal_ns = 0;

  template <class Visit>
  static void columns(Visit visit) {
    visit("message", &FlowRow::message);
    visit("sender", &FlowRow::sender);
    visit("receiver", &FlowRow::receiver);
    visit("bytes", &FlowRow::bytes);
    visit("path", &FlowRow::path);
    visit("hops", &FlowRow::hops);
    visit("start_ns", &FlowRow::start_ns);
    visit("end_ns", &FlowRow::end_ns);
    visit("ideal_ns", &FlowRow::ideal_ns);
  }
};

struct FlowLinkRow {
  int64_t flow;
  int32_t hop, link_id;

  template <class Visit>
  static void columns(Visit visit) {
    visit("flow", &FlowLinkRow::flow);
    visit("hop", &FlowLinkRow::hop);
    visit("link_id", &FlowLinkRow::link_id);
  }
};

struct LinkLoadRow {
  int64_t bytes = 0;
  int64_t flows = 0;
  int64_t busy_ns = 0;

  template <class Visit>
  static void columns(Visit visit) {
    visit("bytes", &LinkLoadRow::bytes);
    visit("flows", &LinkLoadRow::flows);
    visit("busy_ns", &LinkLoadRow::busy_ns);
  }
};

// An operation that names something which will never complete.
struct StuckRow {
  int32_t task;
  int64_t op;

  template <class Visit>
  static void columns(Visit visit) {
    visit("task", &StuckRow::task);
    visit("op", &StuckRow::op);
  }
};

struct Results {
  std::vector<OpRow> ops;
  std::vector<BreakdownRow> breakdown;
  std::vector<FlowRow> flows;
  std::vector<FlowLinkRow> flow_links;
  std::vector<LinkLoadRow> links;
  std::vector<StuckRow> stuck;
};

}  // namespace tracewind::replay
