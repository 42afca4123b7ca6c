#include "replay/engine/library.hpp"

#include <algorithm>

namespace tracewind::replay {

void Library::choose_protocol(Transfer& transfer, bool is_synchronous) const {
  transfer.is_synchronous = is_synchronous;
  transfer.is_eager = !is_synchronous && transfer.bytes < messaging_.eager_limit_bytes;
  transfer.is_buffered =
      transfer.is_eager || (!is_synchronous && transfer.bytes < messaging_.buffered_limit_bytes);
}

double Library::send_overhead_s(const Transfer& transfer, bool is_blocking) const {
  if (is_blocking && !transfer.is_buffered) return 0;
  const BySize& overhead_s = is_blocking ? messaging_.send_overhead_s : messaging_.isend_overhead_s;
  return driver_.packing_s(transfer, overhead_s).value_or(std::max(overhead_s.at(transfer.bytes), 0.0));
}

double Library::receive_overhead_s(std::vector<const Transfer*>& received, double from_s) const {
  if (!has_receive_overhead_) received.clear();
  std::sort(received.begin(), received.end(),
            [](const auto* a, const auto* b) { return a->end_s < b->end_s; });
  double done_s = from_s;
  for (const Transfer* transfer : received) {
    const double overhead_s = driver_.unpacking_s(*transfer).value_or(
        transfer->is_buffered ? messaging_.receive_overhead_s.at(transfer->bytes) : 0);
    if (overhead_s > 0) done_s = std::max(done_s, transfer->end_s) + overhead_s;
  }
  received.clear();
  return std::max(done_s - driver_.now_s(), 0.0);
}

void Library::send(Transfer& transfer, const Outcome& so_far) {
  transfer.serial = ranks_[transfer.sender].sends++;
  transfer.note_send(so_far);
  if (needs_handshake(transfer)) {
    post_side(transfer);
  } else {
    driver_.send(transfer);
  }
}

void Library::receive(Transfer& transfer, const Outcome& so_far) {
  transfer.note_receive(so_far);
  if (needs_handshake(transfer)) {
    post_side(transfer);
  } else {
    driver_.receive(transfer);
  }
}

void Library::enter(int32_t rank, const Arrival& entry) {
  ranks_[rank].last_entry = entry;
  ++ranks_[rank].threads_inside;
  for (Waiter* waiter : ranks_[rank].stalled) driver_.resume_at(driver_.now_s(), *waiter);
  ranks_[rank].stalled.clear();
}

void Library::Handshake::post_side() {
  if (++sides_posted_ < 2) return;
  for (const int32_t rank : {transfer_.sender, transfer_.receiver}) {
    if (library_.progresses(rank)) continue;
    ++ranks_outside_;
    library_.resume_on_entry(rank, *this);
  }
  start_if_ready();
}

void Library::Handshake::resume() {
  for (const int32_t rank : {transfer_.sender, transfer_.receiver})
    transfer_.origin.merge({library_.last_entry(rank)});
  --ranks_outside_;
  start_if_ready();
}

void Library::Handshake::start_if_ready() {
  if (ranks_outside_ > 0) return;
  library_.driver_.receive(transfer_);
  library_.driver_.send(transfer_);
  library_.handshakes_.erase(&transfer_);
}

}  // namespace tracewind::replay
