#include "replay/engine/collectives/collectives.hpp"

#include <utility>

#include "replay/engine/collectives/menu.hpp"
#include "replay/engine/collectives/selection.hpp"

namespace tracewind::replay {

Collectives::Collectives(const Plan& plan, Driver& driver, Library& library)
    : plan_(plan), driver_(driver), library_(library), sizes_(plan) {
  parts_.reserve(plan.parts.size());
  for (size_t part = 0; part < plan.parts.size(); ++part) parts_.emplace_back(*this, part);
}

Schedule Collectives::schedule_of(int64_t part, int64_t first_round) const {
  const Collective& collective = plan_.collectives[plan_.parts[part].collective];
  Schedule schedule(static_cast<int32_t>(part - collective.first_part), collective.size, collective.root,
                    first_round);
  if (collective.op == CollectiveOp::kListed) {
    schedule.exchanges = sizes_.listed_exchanges(part);
  } else if (sizes_.is_empty(collective)) {
    return schedule;
  } else if (collective.choice == kNone) {
    schedule_by_size(schedule, collective.op, sizes_.counted_from(collective, collective.root));
  } else {
    const Choice& choice = plan_.choices[collective.choice];
    algorithm_menu()[choice.algorithm].write(schedule, sizes_.counted_from(collective, collective.root),
                                             choice.radix);
  }
  return schedule;
}

Transfer& Collectives::pair_up(int64_t from_part, int64_t to_part, const Exchange& exchange) {
  const std::tuple other_side(from_part, to_part, !exchange.is_send);
  const auto posted = half_posted_.lower_bound(other_side);
  if (posted != half_posted_.end() && posted->first == other_side)
    return *half_posted_.extract(posted).mapped();
  Transfer& transfer = transfers_.emplace_back();
  transfer.sender = plan_.parts[from_part].rank;
  transfer.receiver = plan_.parts[to_part].rank;
  transfer.path = plan_.parts[from_part].path;
  transfer.bytes = exchange.bytes;
  library_.choose_protocol(transfer, false);
  half_posted_.emplace(std::tuple(from_part, to_part, exchange.is_send), &transfer);
  return transfer;
}

void Collectives::PartRun::start(const Arrival& arrival) {
  outcome_ = {arrival};
  if (collective().op == CollectiveOp::kSetup) {
    meet();
    return;
  }
  if (collective().team != kNone) {
    collectives_.driver_.delegate(index_, arrival, collectives_.library_, request);
    return;
  }
  extend_schedule();
  resume();
}

void Collectives::PartRun::extend_schedule() {
  Schedule schedule = collectives_.schedule_of(index_, next_round_);
  exchanges_ = std::move(schedule.exchanges);
  next_exchange_ = 0;
  next_round_ = schedule.next_round;
}

void Collectives::PartRun::resume() {
  for (bool goes_on = true; goes_on;) {
    switch (stage_) {
      case Stage::kEnterMpi:
        outcome_.merge({collectives_.library_.last_entry(part().rank)});
        [[fallthrough]];
      case Stage::kBeginStep:
        goes_on = begin_step();
        break;
      case Stage::kPost:
        goes_on = post_step();
        break;
      case Stage::kEndStep:
        goes_on = end_step();
    }
  }
}

void Collectives::PartRun::meet() {
  const Collective& meeting = collective();
  if (++collectives_.arrivals_[part().collective] < meeting.size) return;
  collectives_.arrivals_.erase(part().collective);
  for (int64_t member = meeting.first_part; member < meeting.first_part + meeting.size; ++member) {
    collectives_.parts_[member].outcome_ = outcome_;
    collectives_.driver_.resume_at(outcome_.last_partner.time_s, collectives_.parts_[member]);
  }
}

bool Collectives::PartRun::begin_step() {
  if (next_exchange_ == exchanges_.size() && next_round_ > 0) extend_schedule();
  if (next_exchange_ == exchanges_.size()) {
    exchanges_ = std::vector<Exchange>();
    step_ = std::vector<Side>();
    request.complete(outcome_);
    return false;
  }
  Library& library = collectives_.library_;
  if (!step_.empty() && stage_ != Stage::kEnterMpi && !library.progresses(part().rank)) {
    stage_ = Stage::kEnterMpi;
    library.resume_on_entry(part().rank, *this);
    return false;
  }
  step_.clear();
  do {
    const Exchange& exchange = exchanges_[next_exchange_];
    const int64_t peer = collective().first_part + exchange.peer;
    step_.push_back({exchange.is_send ? &collectives_.pair_up(index_, peer, exchange)
                                      : &collectives_.pair_up(peer, index_, exchange),
                     exchange.is_send});
  } while (!exchanges_[next_exchange_++].ends_step);
  posted_ = 0;
  stage_ = Stage::kPost;
  return true;
}

bool Collectives::PartRun::post_step() {
  Library& library = collectives_.library_;
  for (; posted_ < step_.size(); ++posted_) {
    Side& side = step_[posted_];
    if (!side.is_send) {
      library.receive(*side.transfer, outcome_);
      continue;
    }
    if (!std::exchange(side.is_paid, true) && !spend(library.send_overhead_s(*side.transfer, false)))
      return false;
    library.send(*side.transfer, outcome_);
  }
  for (const Side& side : step_) await(side.is_send ? side.transfer->send : side.transfer->receive);
  posted_s_ = collectives_.driver_.now_s();
  stage_ = Stage::kEndStep;
  return !is_waiting();
}

bool Collectives::PartRun::end_step() {
  stage_ = Stage::kBeginStep;
  std::vector<const Transfer*> received;
  for (const Side& side : step_) {
    if (!side.is_send) received.push_back(side.transfer);
  }
  return spend(collectives_.library_.receive_overhead_s(received, posted_s_));
}

bool Collectives::PartRun::spend(double duration_s) {
  if (duration_s > 0) collectives_.driver_.resume_at(collectives_.driver_.now_s() + duration_s, *this);
  return duration_s == 0;
}

}  // namespace tracewind::replay
