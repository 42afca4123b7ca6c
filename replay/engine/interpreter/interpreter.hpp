// Runs a plan's tasks through a driver.
#pragma once

#include <deque>
#include <vector>

#include "replay/engine/collectives/collectives.hpp"
#include "replay/engine/driver.hpp"
#include "replay/engine/interpreter/cores.hpp"
#include "replay/engine/interpreter/ledger.hpp"
#include "replay/engine/interpreter/relays.hpp"
#include "replay/engine/interpreter/syncs.hpp"
#include "replay/engine/library.hpp"
#include "replay/engine/network/traffic.hpp"
#include "replay/engine/plan.hpp"
#include "replay/engine/results.hpp"

namespace tracewind::replay {

class Interpreter {
 public:
  Interpreter(const Plan& plan, Driver& driver, Traffic& traffic, Results& results);

  // After a deadlock, the results' `stuck` says what each blocked task waits for.
  void run();

 private:
  class TaskRun final : public Waiter {
   public:
    TaskRun(Interpreter& interpreter, int32_t task);

    void resume() override;
    void report_if_stuck() const;

   private:
    enum class State : uint8_t { kNew, kInOp, kQueued };

    // Gives up the core, unless MPI completes the call at once, as when its message has long been there.
    class Yielding final : public Waiter {
     public:
      explicit Yielding(TaskRun& run) : run_(run) {}
      void resume() override;

     private:
      TaskRun& run_;
    };

    // These return whether the operation is over.
    bool begin(const Op& op);
    bool end(const Op& op);
    bool spend(double duration_s);
    bool block();
    bool yield();
    bool regain_core();

    void charge(const Op& op);
    void pass_op();
    Arrival arrival() const { return {began_s_, next_op_}; }
    Arrival last_sender() const;
    int64_t first_awaited() const { return awaited_ops_.empty() ? next_op_ : awaited_ops_.front(); }

    Interpreter& interpreter_;
    int32_t index_;
    const Task& task_;
    int64_t next_op_;
    State state_ = State::kNew;
    bool is_in_mpi_ = false;
    double began_s_ = 0;
    double communicating_before_s_ = 0;
    std::vector<int64_t> awaited_ops_;
    double blocked_from_s_ = 0;  // of the last block
    std::vector<const Transfer*> received_;
    Yielding yielding_{*this};
  };

  Request& request_named_by(const Op& op);

  const Plan& plan_;
  Driver& driver_;
  Traffic& traffic_;
  Results& results_;
  Ledger ledger_;
  Library library_;
  std::vector<Transfer> messages_;
  Collectives collectives_;
  Syncs syncs_;
  Locks locks_;
  Relays relays_;
  Cores cores_;
  std::deque<TaskRun> tasks_;
};

}  // namespace tracewind::replay
