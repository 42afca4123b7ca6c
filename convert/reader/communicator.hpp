// Turns the ranks that records name, which count within a communicator, into world ranks.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

#include "store/none.hpp"

namespace tracewind::convert {

class Group {
 public:
  Group(std::vector<int32_t> members, bool names_world_ranks)
      : members_(std::move(members)), names_world_ranks_(names_world_ranks) {
    for (int32_t index = 0; index < size(); ++index) index_of_[members_[index]] = index;
  }

  const std::vector<int32_t>& members() const { return members_; }
  int32_t size() const { return static_cast<int32_t>(members_.size()); }

  int32_t index_of(int32_t world_rank) const {
    const auto found = index_of_.find(world_rank);
    return found == index_of_.end() ? kNone : found->second;
  }

  int32_t world_rank(uint32_t peer) const {
    const auto named = static_cast<int32_t>(peer);
    if (names_world_ranks_) return index_of(named) == kNone ? kNone : named;
    return peer < members_.size() ? members_[peer] : kNone;
  }

 private:
  std::vector<int32_t> members_;
  std::unordered_map<int32_t, int32_t> index_of_;
  bool names_world_ranks_;
};

// An intercommunicator has a second group. Its members count after the first's, and peers are in the other
// group. A group without members stands for MPI_COMM_SELF, which all ranks share.
class Communicator {
 public:
  explicit Communicator(const Group& first, const Group* second = nullptr)
      : first_(&first), second_(second) {}

  int32_t size() const { return is_self() ? 1 : first_->size() + (second_ == nullptr ? 0 : second_->size()); }

  // 0 or 1 in an intercommunicator, and otherwise none.
  int32_t side_of(int32_t rank) const {
    if (second_ == nullptr) return kNone;
    return first_->index_of(rank) == kNone ? 1 : 0;
  }

  int32_t comm_rank(int32_t rank) const {
    if (is_self()) return 0;
    if (side_of(rank) != 1) return first_->index_of(rank);
    return second_->index_of(rank) == kNone ? kNone : first_->size() + second_->index_of(rank);
  }

  int32_t peer_count(int32_t rank) const { return is_self() ? 1 : peers_of(rank).size(); }
  int32_t world_rank(uint32_t peer, int32_t rank) const {
    return is_self() ? rank : peers_of(rank).world_rank(peer);
  }

 private:
  bool is_self() const { return first_->size() == 0; }
  const Group& peers_of(int32_t rank) const { return side_of(rank) == 0 ? *second_ : *first_; }

  const Group* first_;
  const Group* second_;
};

}  // namespace tracewind::convert
