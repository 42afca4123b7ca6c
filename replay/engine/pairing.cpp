#include "replay/engine/pairing.hpp"

#include <algorithm>
#include <utility>

#include "platforms/topology/dice.hpp"

namespace tracewind::replay {

Side Pairing::open(const Address& address, bool is_send, int32_t path, int64_t bytes) {
  auto entry = unpaired_.try_emplace(address).first;
  Queue& queue = entry.value();
  if (queue.newest != nullptr && queue.holds_sends != is_send) {
    Transfer* oldest = queue.newest->next_unpaired;
    queue.newest->next_unpaired = oldest->next_unpaired;
    if (oldest == queue.newest) unpaired_.erase_fast(entry);
    return {oldest, is_send};
  }
  Transfer& transfer = transfers_.take();
  transfer.sender = address.sender;
  transfer.receiver = address.receiver;
  transfer.path = path;
  transfer.bytes = bytes;
  transfer.open_sides = 2;
  library_.choose_protocol(transfer, false);
  transfer.next_unpaired =
      queue.newest == nullptr ? &transfer : std::exchange(queue.newest->next_unpaired, &transfer);
  queue = {&transfer, is_send};
  return {&transfer, is_send};
}

double Pairing::close(std::vector<Side>& sides, size_t first, double from_s) {
  for (size_t side = first; side < sides.size(); ++side) {
    prefetch(sides[side].transfer, sizeof(Transfer));
    if (!sides[side].is_send) received_.push_back(sides[side].transfer);
  }
  const double overhead_s = library_.receive_overhead_s(received_, from_s);
  for (; sides.size() > first; sides.pop_back()) {
    Transfer& transfer = *sides.back().transfer;
    if (--transfer.open_sides > 0) continue;
    transfer = {};
    transfers_.give_back(transfer);
  }
  return overhead_s;
}

// Two ranks mostly send to each other, so both directions share a line of the cache.
size_t Pairing::AddressHash::operator()(const Address& address) const {
  const auto [low, high] = std::minmax(address.sender, address.receiver);
  const uint64_t ranks = (static_cast<uint64_t>(low) << 32) + high;
  return platforms::scrambled(ranks + (address.channel * platforms::kGoldenRatio));
}

}  // namespace tracewind::replay
