#include "replay/engine/collectives/collectives.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "replay/engine/collectives/selection.hpp"

namespace tracewind::replay {

Collectives::Collectives(const Plan& plan, Driver& driver, Library& library)
    : plan_(plan),
      driver_(driver),
      library_(library),
      bytes_before_part_{0},
      pairs_by_receiver_(plan.pair_sizes) {
  std::stable_sort(pairs_by_receiver_.begin(), pairs_by_receiver_.end(),
                   [](const PairSize& a, const PairSize& b) { return a.to_part < b.to_part; });
  parts_.reserve(plan.parts.size());
  for (const Part& part : plan.parts) {
    parts_.emplace_back(*this, parts_.size());
    bytes_before_part_.push_back(bytes_before_part_.back() + part.bytes);
  }
}

std::vector<Exchange> Collectives::exchanges_of(int64_t part) const {
  const Collective& collective = plan_.collectives[plan_.parts[part].collective];
  const int64_t first = collective.first_part;
  if (collective.op == CollectiveOp::kListed) return listed_exchanges_of(part, first);
  Schedule schedule(static_cast<int32_t>(part - first), collective.size, collective.root);
  const Blocks by_comm_rank{collective.size, [&](int64_t block) {
                              return bytes_before_part_[first + block] - bytes_before_part_[first];
                            }};
  const Blocks from_root{collective.size,
                         [&](int64_t block) { return by_comm_rank.bytes(collective.root, block); }};
  schedule_collective(schedule, collective.op, from_root, [&](int64_t from, int64_t to) {
    return pair_bytes(collective, first + schedule.comm_rank_of(from), first + schedule.comm_rank_of(to));
  });
  return std::move(schedule.exchanges);
}

std::vector<Exchange> Collectives::listed_exchanges_of(int64_t part, int64_t first_part) const {
  std::vector<Exchange> exchanges;
  const auto add = [&](const std::vector<PairSize>& pairs, auto own, auto peer, bool is_send) {
    auto pair = std::partition_point(pairs.begin(), pairs.end(),
                                     [&](const PairSize& each) { return each.*own < part; });
    for (; pair != pairs.end() && (*pair).*own == part; ++pair) {
      exchanges.push_back({static_cast<int32_t>((*pair).*peer - first_part), is_send, false, pair->bytes});
    }
  };
  add(pairs_by_receiver_, &PairSize::to_part, &PairSize::from_part, false);
  add(plan_.pair_sizes, &PairSize::from_part, &PairSize::to_part, true);
  if (!exchanges.empty()) exchanges.back().ends_step = true;
  return exchanges;
}

int64_t Collectives::pair_bytes(const Collective& collective, int64_t from_part, int64_t to_part) const {
  const int64_t received_bytes = plan_.parts[to_part].received_bytes;
  if (received_bytes != kNone) {
    // Of all tables with these row and column totals, this is the one that assumes least.
    const int64_t first = collective.first_part;
    const int64_t total_bytes = bytes_before_part_[first + collective.size] - bytes_before_part_[first];
    const double share = static_cast<double>(received_bytes) / static_cast<double>(total_bytes);
    return std::llround(share * static_cast<double>(plan_.parts[from_part].bytes));
  }
  const auto pair_of = [](const PairSize& size) { return std::pair(size.from_part, size.to_part); };
  const std::pair wanted(from_part, to_part);
  const auto found = std::partition_point(plan_.pair_sizes.begin(), plan_.pair_sizes.end(),
                                          [&](const PairSize& size) { return pair_of(size) < wanted; });
  return found != plan_.pair_sizes.end() && pair_of(*found) == wanted ? found->bytes : 0;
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

void Collectives::PartRun::start() {
  outcome_ = {collectives_.driver_.now_s()};
  if (collective().op == CollectiveOp::kSetup) {
    meet();
    return;
  }
  exchanges_ = collectives_.exchanges_of(index_);
  resume();
}

void Collectives::PartRun::resume() {
  for (bool goes_on = true; goes_on;) {
    switch (stage_) {
      case Stage::kEnterMpi:
        outcome_.merge({collectives_.driver_.now_s()});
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
    collectives_.driver_.resume_at(outcome_.partners_arrived_s, collectives_.parts_[member]);
  }
}

bool Collectives::PartRun::begin_step() {
  if (next_exchange_ == exchanges_.size()) {
    exchanges_ = std::vector<Exchange>();
    step_ = std::vector<Side>();
    request.complete(outcome_);
    return false;
  }
  Library& library = collectives_.library_;
  if (next_exchange_ > 0 && stage_ != Stage::kEnterMpi && !library.progresses(part().rank)) {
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
