#include "replay/engine/interpreter/interpreter.hpp"

#include <algorithm>
#include <utility>

#include "replay/engine/time.hpp"

namespace tracewind::replay {
namespace {

constexpr int64_t kOpsPerProgressReport = 4096;

}  // namespace

Interpreter::Interpreter(const Plan& plan, Driver& driver, const Traffic& traffic, Results& results,
                         Progress progress)
    : plan_(plan),
      driver_(driver),
      traffic_(traffic),
      results_(results),
      progress_(std::move(progress)),
      ledger_(results.breakdown),
      collectives_(plan, driver),
      relays_(plan, driver) {
  results_.ops.resize(plan.ops.size());
  messages_.reserve(plan.messages.size());
  for (const Message& message : plan.messages) {
    Transfer& transfer = messages_.emplace_back();
    transfer.message = static_cast<int64_t>(messages_.size()) - 1;
    transfer.sender = message.sender;
    transfer.receiver = message.receiver;
    transfer.path = message.path;
    transfer.bytes = message.bytes;
    transfer.is_eager = !message.synchronous && message.bytes < plan.eager_limit_bytes;
  }
  for (size_t task = 0; task < plan.tasks.size(); ++task) tasks_.emplace_back(*this, task);
}

void Interpreter::run() {
  for (TaskRun& task : tasks_) driver_.resume_at(0, task);
  driver_.run();
  for (const TaskRun& task : tasks_) task.report_if_stuck();
}

Request& Interpreter::request_named_by(const Op& op) {
  if (op.kind == OpKind::kAwaitCollective) return collectives_.request(op.subject);
  if (op.kind == OpKind::kAwaitRelay) return relays_.request(op.subject);
  Transfer& message = messages_[op.subject];
  return op.kind == OpKind::kAwaitSend ? message.send : message.receive;
}

Interpreter::TaskRun::TaskRun(Interpreter& interpreter, int32_t task)
    : interpreter_(interpreter),
      index_(task),
      task_(interpreter.plan_.tasks[task]),
      next_op_(task_.first_op) {}

void Interpreter::TaskRun::resume() {
  const std::vector<Op>& ops = interpreter_.plan_.ops;
  if (is_in_op_) {
    charge(ops[next_op_]);
    pass_op();
  }
  while (next_op_ < task_.end_op && begin(ops[next_op_])) pass_op();
  is_in_op_ = true;
}

void Interpreter::TaskRun::report_if_stuck() const {
  for (const int64_t op : awaited_ops_) {
    if (!interpreter_.request_named_by(interpreter_.plan_.ops[op]).is_complete()) {
      interpreter_.results_.stuck.push_back({index_, op});
    }
  }
}

bool Interpreter::TaskRun::begin(const Op& op) {
  Driver& driver = interpreter_.driver_;
  began_s_ = driver.now_s();
  switch (op.kind) {
    case OpKind::kCompute:
    case OpKind::kOverhead:
    case OpKind::kIdle:
      if (op.duration_ns == 0) return true;
      communicating_before_s_ = interpreter_.traffic_.communicating_s(task_.rank, began_s_);
      driver.resume_at(began_s_ + (op.duration_ns / 1e9), *this);
      return false;
    case OpKind::kBlock:
      outcome_ = {};
      for (const int64_t awaited : awaited_ops_) {
        await(interpreter_.request_named_by(interpreter_.plan_.ops[awaited]));
      }
      return !is_waiting();
    case OpKind::kSend:
      interpreter_.messages_[op.subject].note_send({began_s_});
      driver.send(interpreter_.messages_[op.subject]);
      return true;
    case OpKind::kReceive:
      interpreter_.messages_[op.subject].note_receive({began_s_});
      driver.receive(interpreter_.messages_[op.subject]);
      return true;
    case OpKind::kCollective:
      interpreter_.collectives_.start(op.subject);
      return true;
    case OpKind::kIssue:
      interpreter_.relays_.issue(op.subject);
      return true;
    default:
      awaited_ops_.push_back(next_op_);
      return true;
  }
}

void Interpreter::TaskRun::charge(const Op& op) {
  const double now_s = interpreter_.driver_.now_s();
  const int64_t duration_ns = to_ns(now_s) - to_ns(began_s_);
  if (duration_ns == 0) return;
  BreakdownRow& account = interpreter_.ledger_.account(index_, op.path);
  if (op.kind == OpKind::kBlock) {
    Ledger::charge_blocked(account, began_s_, outcome_);
  } else if (op.kind == OpKind::kCompute) {
    const double hidden_s =
        interpreter_.traffic_.communicating_s(task_.rank, now_s) - communicating_before_s_;
    account.compute_ns += duration_ns;
    account.hidden_ns += std::min(to_ns(hidden_s), duration_ns);
  } else {
    (op.kind == OpKind::kIdle ? account.idle_ns : account.overhead_ns) += duration_ns;
  }
}

void Interpreter::TaskRun::pass_op() {
  const std::vector<Op>& ops = interpreter_.plan_.ops;
  if (ops[next_op_].kind == OpKind::kBlock) awaited_ops_.clear();
  interpreter_.results_.ops[next_op_++].end_ns = to_ns(interpreter_.driver_.now_s());
  if (++interpreter_.ops_done_ % kOpsPerProgressReport == 0) {
    interpreter_.progress_(static_cast<double>(interpreter_.ops_done_) / static_cast<double>(ops.size()));
  }
}

}  // namespace tracewind::replay
