// The ranks' MPI library: which protocol a message takes, what it costs the ranks, and when it may move.
//
// Where MPI progresses only inside its calls, a rendezvous starts once both sides are posted and each of the
// two ranks has since waited or polled in MPI.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "replay/engine/driver.hpp"
#include "replay/engine/network/messaging.hpp"

namespace tracewind::replay {

class Library {
 public:
  Library(const Messaging& messaging, Driver& driver, size_t ranks)
      : messaging_(messaging),
        driver_(driver),
        has_receive_overhead_(!messaging.receive_overhead_s.is_zero()),
        ranks_(ranks) {}

  void choose_protocol(Transfer& transfer, bool is_synchronous) const;

  // As in SMPI, a blocking rendezvous has no overheads: its latency and bandwidth factors stand for them.
  double send_overhead_s(const Transfer& transfer, bool is_blocking) const;
  // What is left to do once all of these have arrived. A rank that has waited since `from_s` deals with each
  // as it comes. Empties the list.
  double receive_overhead_s(std::vector<const Transfer*>& received, double from_s) const;

  // `so_far` is what the caller had to wait for.
  void send(Transfer& transfer, const Outcome& so_far);
  void receive(Transfer& transfer, const Outcome& so_far);

  // A rank's thread starts and ends waiting or polling.
  void enter(int32_t rank, const Arrival& entry);
  void leave(int32_t rank) { --ranks_[rank].threads_inside; }

  bool progresses(int32_t rank) const {
    return !messaging_.progresses_only_in_mpi || ranks_[rank].threads_inside > 0;
  }
  const Arrival& last_entry(int32_t rank) const { return ranks_[rank].last_entry; }
  void resume_on_entry(int32_t rank, Waiter& waiter) { ranks_[rank].stalled.push_back(&waiter); }

 private:
  struct Rank {
    int32_t threads_inside = 0;
    int64_t sends = 0;
    Arrival last_entry;
    std::vector<Waiter*> stalled;
  };

  class Handshake final : public Waiter {
   public:
    Handshake(Library& library, Transfer& transfer) : library_(library), transfer_(transfer) {}

    void post_side();
    void resume() override;

   private:
    void start_if_ready();

    Library& library_;
    Transfer& transfer_;
    int sides_posted_ = 0;
    int ranks_outside_ = 0;
  };

  bool needs_handshake(const Transfer& transfer) const {
    return messaging_.progresses_only_in_mpi && !transfer.is_eager;
  }
  void post_side(Transfer& transfer) {
    handshakes_.try_emplace(&transfer, *this, transfer).first->second.post_side();
  }

  const Messaging& messaging_;
  Driver& driver_;
  bool has_receive_overhead_;
  std::vector<Rank> ranks_;
  std::unordered_map<const Transfer*, Handshake> handshakes_;
};

}  // namespace tracewind::replay
