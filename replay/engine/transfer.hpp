// One message's way from its send to its receive, whether the program's own or one inside a collective.
#pragma once

#include <cstdint>
#include <utility>

#include "replay/engine/cache.hpp"
#include "replay/engine/request.hpp"
#include "store/none.hpp"

namespace tracewind::replay {

struct alignas(kCacheLineBytes / 2) Transfer {
  int64_t message = kNone;
  int32_t sender = 0;
  int32_t receiver = 0;
  int32_t path = 0;
  int32_t hops = 0;
  int64_t bytes = 0;
  int64_t new_node = kNone;  // the receiver's, from the moment when this leaves
  int64_t serial = 0;        // tells it from its sender's others, whatever their timing
  bool is_synchronous = false;
  bool is_eager = false;     // it flows without waiting for its receive
  bool is_buffered = false;  // its send is complete at once

  bool is_sent = false;  // these three are the direct driver's
  bool is_received = false;
  bool has_arrived = false;

  int8_t open_sides = 0;  // these two are `Pairing`'s
  Transfer* next_unpaired = nullptr;

  Outcome origin;  // what its flow had to wait for before it could start; after `land`, that flow too
  int64_t flow = kNone;
  double start_s = 0;
  double draining_from_s = 0;  // the end of its latency
  double ideal_end_s = 0;      // had it been alone on its route
  double end_s = 0;

  Request send;
  Request receive;

  uint64_t key() const { return (static_cast<uint64_t>(sender) << 40) + static_cast<uint64_t>(serial); }

  void note_send(const Outcome& so_far) {
    origin.merge(so_far);
    if (is_buffered) send.complete_freely();
  }
  void note_receive(const Outcome& so_far) {
    if (!is_eager) origin.merge(so_far);
  }

  void land() {
    origin.last_flow = Flight::make(flow, start_s, ideal_end_s, end_s, std::move(origin.last_flow));
  }

  void complete_send() {
    if (!is_buffered) send.complete(origin);
  }
  void complete_receive() { receive.complete(origin); }
};

}  // namespace tracewind::replay
