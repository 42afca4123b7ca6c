// What one flow asks of the network: its route, priced by the machine's messaging.
#pragma once

#include <cstdint>
#include <vector>

#include "platforms/topology/fabric.hpp"
#include "replay/engine/network/messaging.hpp"
#include "replay/engine/transfer.hpp"
#include "store/none.hpp"

namespace tracewind::replay {

constexpr int64_t kEnvelopeBytes = 16;  // SMPI adds these to each message

struct LinkUse {
  platforms::LinkId link;
  double share;  // of the flow's rate that loads the link
};

struct Passage {
  platforms::Route route;
  platforms::Route way_back;  // of its acknowledgements, if they load the links
  double latency_s = 0;
  double wire_bytes = 0;
  double ceiling_bytes_per_s = 0;  // its rate when it is alone
  double weight = 1;               // competing flows' rates are in proportion to this

  double alone_s() const { return latency_s + (wire_bytes / ceiling_bytes_per_s); }
};

// The route counts as in use until the fabric is told to release it.
void book_passage(platforms::Fabric& fabric, const Messaging& messaging, int64_t from_node, int64_t to_node,
                  const Transfer& transfer, Passage& passage);

// The links on which it competes with other flows, each once.
void list_shared_links(const platforms::Fabric& fabric, const Passage& passage, double ack_share,
                       std::vector<LinkUse>& uses);

// Of its route, the one that a flow waits for while it queues on its connection. kNone, if it has no link.
platforms::LinkId narrowest_link(const platforms::Fabric& fabric, const Passage& passage);

}  // namespace tracewind::replay
