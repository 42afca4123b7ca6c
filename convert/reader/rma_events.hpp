// The records of one-sided communication. Handlers take the arguments of libotf2's callbacks.
//
// An operation ends at its first completion record, or else at the fence, unlock, flush or MPI_Win_complete
// that covers it: Score-P's matching ids are shared between operations, and some never get a completion.
// A flush or unlock that must see writes through to their target gets a row of its own.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <tuple>

#include "convert/reader/cursor.hpp"

namespace tracewind::convert {

class RmaEvents {
 public:
  explicit RmaEvents(Cursor& cursor) : cursor_(cursor), conversion_(cursor.conversion) {}

  void put(OTF2_RmaWinRef window, uint32_t target, uint64_t bytes, uint64_t matching_id);
  void get(OTF2_RmaWinRef window, uint32_t target, uint64_t bytes, uint64_t matching_id);
  void atomic(OTF2_RmaWinRef window, uint32_t target, OTF2_RmaAtomicType type, uint64_t sent,
              uint64_t received, uint64_t matching_id);
  void complete(OTF2_RmaWinRef window, uint64_t matching_id);
  void sync(OTF2_RmaWinRef window, uint32_t target, OTF2_RmaSyncType type);
  void lock(OTF2_RmaWinRef window, uint32_t target, uint64_t lock_id, OTF2_LockType type);
  void unlock(OTF2_RmaWinRef window, uint32_t target, uint64_t lock_id);
  void group_sync(OTF2_RmaSyncLevel level, OTF2_RmaWinRef window, OTF2_GroupRef group);
  void collective(OTF2_CollectiveOp op, OTF2_RmaSyncLevel level, OTF2_RmaWinRef window, uint32_t root,
                  uint64_t sent, uint64_t received);

 private:
  static constexpr int32_t kAllPeers = INT32_MIN;

  struct Epoch {
    uint64_t request;
    int64_t span;
  };
  using Epochs = std::map<std::pair<OTF2_RmaWinRef, int32_t>, Epoch>;  // by window and peer

  // Runs `action` in the current call if the window is MPI's, and otherwise counts the record as unused.
  template <class Action>
  void on_window(const char* record, OTF2_RmaWinRef window, Action action);
  int32_t peer_of(OTF2_RmaWinRef window, uint32_t target);
  RmaRow row_in_epoch(RmaOp op, OTF2_RmaWinRef window, int32_t peer) const;
  RmaRow row_for(RmaOp op, OTF2_RmaWinRef window, int32_t peer) const;
  void issue(const char* record, RmaOp op, OTF2_RmaWinRef window, uint32_t target, uint64_t sent,
             uint64_t returned, uint64_t matching_id);
  void flush(OTF2_RmaWinRef window, int32_t peer, const Call& call);
  void confirm(OTF2_RmaWinRef window, int32_t peer, const Call& call);
  void open(Epochs& epochs, RmaOp op, OTF2_RmaWinRef window, int32_t peer, const Call& call);
  void close(Epochs& epochs, OTF2_RmaWinRef window, int32_t peer, const Call& call);

  Cursor& cursor_;
  Conversion& conversion_;
  Epochs accesses_;
  Epochs exposures_;
  std::set<std::pair<OTF2_RmaWinRef, int32_t>> unconfirmed_;  // the windows and peers that were written to
  // The operations under way, in two orders: window, peer and request; and window, matching id, peer and
  // request.
  std::map<std::tuple<OTF2_RmaWinRef, int32_t, uint64_t>, uint64_t> matching_ids_;
  std::set<std::tuple<OTF2_RmaWinRef, uint64_t, int32_t, uint64_t>> by_matching_id_;
};

}  // namespace tracewind::convert
