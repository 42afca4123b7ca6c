// One message's way from its send to its receive, whether the program's own or one inside a collective.
#pragma once

#include <cstdint>

#include "replay/engine/request.hpp"
#include "store/none.hpp"

namespace tracewind::replay {

struct Transfer {
  int64_t message = kNone;
  int32_t sender = 0;
  int32_t receiver = 0;
  int32_t path = 0;
  int64_t bytes = 0;
  bool is_synchronous = false;
  int64_t new_node = kNone;  // the receiver's, from the moment when this leaves
  bool is_eager = false;     // it flows without waiting for its receive
  bool is_buffered = false;  // its send is complete at once

  Request send;
  Request receive;

  Outcome origin;  // what its flow had to wait for before it could start
  int64_t flow = kNone;
  double start_s = 0;
  double ideal_end_s = 0;  // had it been alone on its route
  double end_s = 0;

  void note_send(const Outcome& so_far) {
    origin.merge(so_far);
    if (is_buffered) send.complete({});
  }
  void note_receive(const Outcome& so_far) {
    if (!is_eager) origin.merge(so_far);
  }

  void complete_send() {
    if (!is_buffered) send.complete(delivery());
  }
  void complete_receive() { receive.complete(delivery()); }

 private:
  Outcome delivery() const { return {origin.last_partner, this}; }
};

inline void Outcome::merge(const Outcome& other) {
  last_partner.keep_later(other.last_partner);
  if (other.last_flow != nullptr && (last_flow == nullptr || other.last_flow->end_s > last_flow->end_s)) {
    last_flow = other.last_flow;
  }
}

}  // namespace tracewind::replay
