// Runs a plan's tasks through a driver.
#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "replay/engine/collectives/collectives.hpp"
#include "replay/engine/driver.hpp"
#include "replay/engine/interpreter/ledger.hpp"
#include "replay/engine/interpreter/relays.hpp"
#include "replay/engine/library.hpp"
#include "replay/engine/network/traffic.hpp"
#include "replay/engine/plan.hpp"
#include "replay/engine/results.hpp"

namespace tracewind::replay {

class Interpreter {
 public:
  // Is told, now and then, the share of the plan's operations that are done.
  using Progress = std::function<void(double)>;

  Interpreter(const Plan& plan, Driver& driver, const Traffic& traffic, Results& results, Progress progress);

  // After a deadlock, the results' `stuck` says what each blocked task waits for.
  void run();

 private:
  class TaskRun final : public Waiter {
   public:
    TaskRun(Interpreter& interpreter, int32_t task);

    void resume() override;
    void report_if_stuck() const;

   private:
    // Returns whether the operation is over at once.
    bool begin(const Op& op);
    bool spend(double duration_s);
    bool block();
    void charge(const Op& op);
    void pass_op();
    Arrival arrival() const { return {began_s_, next_op_}; }
    Arrival last_sender() const;

    Interpreter& interpreter_;
    int32_t index_;
    const Task& task_;
    int64_t next_op_;
    bool is_in_op_ = false;
    double began_s_ = 0;
    double communicating_before_s_ = 0;
    std::vector<int64_t> awaited_ops_;
    double blocked_from_s_ = 0;  // of the last block
    std::vector<const Transfer*> received_;
  };

  Request& request_named_by(const Op& op);

  const Plan& plan_;
  Driver& driver_;
  const Traffic& traffic_;
  Results& results_;
  Progress progress_;
  Ledger ledger_;
  Library library_;
  std::vector<Transfer> messages_;
  Collectives collectives_;
  Relays relays_;
  std::deque<TaskRun> tasks_;
  int64_t ops_done_ = 0;
};

}  // namespace tracewind::replay
