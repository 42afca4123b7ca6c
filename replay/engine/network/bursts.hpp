// Times bursts: sets of flows that start together while the program stands still, as a checkpoint's do.
#pragma once

#include <cstdint>
#include <vector>

#include "platforms/topology/fabric.hpp"
#include "replay/engine/network/messaging.hpp"
#include "replay/engine/results.hpp"

namespace tracewind::replay {

// One flow of a burst, between two nodes. Sorted by burst.
struct Shipment {
  int32_t burst;
  int64_t from_node, to_node, bytes;

  template <class Visit>
  static void columns(Visit visit) {
    visit("burst", &Shipment::burst);
    visit("from_node", &Shipment::from_node);
    visit("to_node", &Shipment::to_node);
    visit("bytes", &Shipment::bytes);
  }
};

struct BurstLoadRow : LinkLoadRow {
  int32_t burst = 0;
  int32_t link_id = 0;

  template <class Visit>
  static void columns(Visit visit) {
    LinkLoadRow::columns(visit);
    visit("burst", &BurstLoadRow::burst);
    visit("link_id", &BurstLoadRow::link_id);
  }
};

struct TimedBursts {
  Results results;  // a flow for each shipment, in their order. Each burst starts at 0
  std::vector<BurstLoadRow> loads;
};

TimedBursts time_bursts(const std::vector<Shipment>& shipments, const Messaging& messaging,
                        platforms::Fabric& fabric, double precision);

}  // namespace tracewind::replay
