// Pairs the sends and receives that a plan does not list, and owns their transfers until both sides are done.
#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <vector>

#include "replay/engine/library.hpp"
#include "replay/engine/stock.hpp"
#include "replay/engine/transfer.hpp"

namespace tracewind::replay {

// On one channel, a sender's messages meet a receiver's receives in order.
struct Address {
  int64_t channel;
  int32_t sender, receiver;

  bool operator==(const Address& other) const {
    return channel == other.channel && sender == other.sender && receiver == other.receiver;
  }
};

// One rank's end of a transfer.
struct Side {
  Transfer* transfer;
  bool is_send;
  bool is_paid = false;  // its overhead

  Request& request() const { return is_send ? transfer->send : transfer->receive; }
};

class Pairing {
 public:
  explicit Pairing(const Library& library) : library_(library) {}

  // The side that comes first gives the path and the size.
  Side open(const Address& address, bool is_send, int32_t path, int64_t bytes);

  // Gives up the sides from `first` on, which are complete. Returns what is left of the overhead for
  // receiving them, if their rank has waited since `from_s`.
  double close(std::vector<Side>& sides, size_t first, double from_s);

 private:
  // Its transfers form a ring, in which the oldest follows the newest.
  struct Queue {
    Transfer* newest = nullptr;
    bool holds_sends = false;
  };
  struct AddressHash {
    size_t operator()(const Address& address) const;
  };

  const Library& library_;
  Stock<Transfer> transfers_;
  tsl::robin_map<Address, Queue, AddressHash> unpaired_;
  std::vector<const Transfer*> received_;  // kept to save allocations
};

}  // namespace tracewind::replay
