#include "replay/engine/collectives/collectives.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "replay/engine/collectives/selection.hpp"

namespace tracewind::replay {

Collectives::Collectives(const Plan& plan, Driver& driver)
    : plan_(plan), driver_(driver), bytes_before_part_{0}, pairs_by_receiver_(plan.pair_sizes) {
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
  transfer.is_eager = exchange.bytes < plan_.eager_limit_bytes;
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
  while (next_exchange_ < exchanges_.size()) {
    const Exchange& exchange = exchanges_[next_exchange_++];
    post(exchange);
    if (exchange.ends_step) return;
  }
  std::vector<Exchange>().swap(exchanges_);
  request.complete(outcome_);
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

void Collectives::PartRun::post(const Exchange& exchange) {
  const int64_t peer = collective().first_part + exchange.peer;
  if (exchange.is_send) {
    Transfer& transfer = collectives_.pair_up(index_, peer, exchange);
    transfer.note_send(outcome_);
    collectives_.driver_.send(transfer);
    await(transfer.send);
  } else {
    Transfer& transfer = collectives_.pair_up(peer, index_, exchange);
    transfer.note_receive(outcome_);
    collectives_.driver_.receive(transfer);
    await(transfer.receive);
  }
}

}  // namespace tracewind::replay
