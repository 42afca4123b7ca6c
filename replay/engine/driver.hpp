#pragma once

#include <optional>

#include "replay/engine/network/messaging.hpp"
#include "replay/engine/transfer.hpp"

namespace tracewind::replay {

class Library;

// Moves time and messages for the interpreter. No call here calls back before it has returned.
class Driver {
 public:
  virtual ~Driver() = default;

  virtual double now_s() const = 0;
  virtual void resume_at(double time_s, Waiter& waiter) = 0;
  // In this same instant, once nothing else is left to happen in it.
  virtual void resume_when_settled(Waiter& waiter) = 0;

  // An eager transfer flows once it is sent, any other once it is both sent and received.
  // The driver calls its complete_send and complete_receive when MPI would complete them.
  virtual void send(Transfer& transfer) = 0;
  virtual void receive(Transfer& transfer) = 0;

  // Of a transfer that travels in a buffer with others, its part of the overheads of sending and receiving.
  virtual std::optional<double> packing_s(const Transfer&, const BySize&) const { return std::nullopt; }
  virtual std::optional<double> unpacking_s(const Transfer&) const { return std::nullopt; }

  // Runs a part of a collective by SMPI's own algorithm, and completes the request.
  virtual void delegate(int64_t part, const Arrival& arrival, Library& library, Request& request) = 0;

  // Returns when nothing more can happen.
  virtual void run() = 0;
};

}  // namespace tracewind::replay
