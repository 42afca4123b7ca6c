#include "replay/engine/skeleton/partners.hpp"

#include <unordered_map>

namespace tracewind::replay {

const Pattern& Partners::pattern_of(const Statement& exchange) {
  const std::pair stretch(exchange.first_message, exchange.end_message);
  if (const auto known = patterns_.find(stretch); known != patterns_.end()) return known->second;
  const ListedMessage* messages = program_.messages.data() + exchange.first_message;
  const size_t count = exchange.end_message - exchange.first_message;
  Pattern pattern{{ranks_, count, [&](size_t place) { return messages[place].sender; }},
                  {ranks_, count, [&](size_t place) { return messages[place].receiver; }}};
  return patterns_.emplace(stretch, std::move(pattern)).first->second;
}

const Communicators& Partners::communicators_of(const Statement& collective) {
  if (const auto known = communicators_.find(collective.groups); known != communicators_.end())
    return known->second;
  std::unordered_map<int64_t, Communicators::Seat> next_seats;  // by the operand's value
  std::vector<Communicators::Seat> seats(ranks_, {kNone, kNone});
  for (size_t rank = 0; rank < ranks_; ++rank) {
    const int64_t value = program_.value_of(collective.groups, static_cast<int32_t>(rank));
    if (value == kNone) continue;
    const Communicators::Seat first{static_cast<int32_t>(next_seats.size()), 0};
    Communicators::Seat& next = next_seats.try_emplace(value, first).first->second;
    seats[rank] = {next.group, next.comm_rank++};
  }
  SortedLists members(next_seats.size(), ranks_, [&](size_t rank) { return seats[rank].group; });
  return communicators_.emplace(collective.groups, Communicators{std::move(seats), std::move(members)})
      .first->second;
}

}  // namespace tracewind::replay
