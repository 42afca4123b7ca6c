#include "replay/engine/aggregation/streamer.hpp"

#include <algorithm>
#include <utility>

#include "platforms/topology/dice.hpp"

namespace tracewind::replay {
namespace {

// `held_bytes` is empty for a new buffer.
double added_s(const BySize& overhead_s, std::optional<int64_t> held_bytes, int64_t item_bytes) {
  const double before_s = held_bytes ? std::max(overhead_s.at(*held_bytes), 0.0) : 0;
  return std::max(overhead_s.at(held_bytes.value_or(0) + item_bytes) - before_s, 0.0);
}

}  // namespace

Streamer::Streamer(Aggregation aggregation, const Messaging& messaging, size_t ranks, Driver& driver)
    : aggregation_(std::move(aggregation)),
      messaging_(messaging),
      driver_(driver),
      library_(messaging, driver, ranks),
      mesh_(aggregation_.mesh),
      busy_until_s_(ranks) {}

bool Streamer::is_item(const Transfer& transfer) const {
  return transfer.message != kNone && !transfer.is_synchronous && transfer.sender != transfer.receiver &&
         transfer.bytes < messaging_.eager_limit_bytes && bytes_of(transfer) <= aggregation_.buffer_bytes;
}

void Streamer::send(Transfer& transfer) {
  if (is_item(transfer)) {
    ++counts_.messages;
    enqueue(transfer, transfer.sender);
  } else {
    driver_.send(transfer);
  }
}

// An item is delivered whether or not its receive has been posted.
void Streamer::receive(Transfer& transfer) {
  if (!is_item(transfer)) driver_.receive(transfer);
}

std::optional<double> Streamer::packing_s(const Transfer& transfer, const BySize& overhead_s) const {
  if (!is_item(transfer)) return std::nullopt;
  const auto found =
      filling_.find(stream_of(transfer.sender, mesh_.next_hop(transfer.sender, transfer.receiver)));
  const bool joins = found != filling_.end() && has_room(*found->second, transfer);
  return added_s(overhead_s, joins ? std::optional(found->second->bytes()) : std::nullopt,
                 bytes_of(transfer));
}

std::optional<double> Streamer::unpacking_s(const Transfer& transfer) const {
  return is_item(transfer) ? std::optional(unpacking_s_[transfer.flow]) : std::nullopt;
}

// A buffer is full when it has no room for another item like its last.
void Streamer::enqueue(Transfer& item, int32_t rank) {
  const int32_t peer = mesh_.next_hop(rank, item.receiver);
  const int64_t stream = stream_of(rank, peer);
  if (filling_.count(stream) > 0 && !has_room(*filling_[stream], item)) close(stream);
  if (filling_.count(stream) == 0) open(rank, peer, item);
  Buffer& buffer = *filling_[stream];
  const double packing_s = buffer.add(item);
  if (rank != item.sender) buffer.forwarding_s += packing_s;
  if (!has_room(buffer, item)) close(stream);
}

void Streamer::open(int32_t rank, int32_t peer, const Transfer& first_item) {
  if (spare_.empty()) spare_.push_back(&buffers_.emplace_back(*this));
  Buffer& buffer = *spare_.back();
  spare_.pop_back();
  buffer.open(rank, peer, first_item);
  buffer.number = ++counts_.buffers;
  filling_[stream_of(rank, peer)] = &buffer;
  deadlines_.push_back({stream_of(rank, peer), buffer.number});
  driver_.resume_at(now_s() + aggregation_.flush_s, *this);
}

void Streamer::resume() {
  const Deadline due = deadlines_.front();
  deadlines_.pop_front();
  const auto found = filling_.find(due.stream);
  if (found == filling_.end() || found->second->number != due.buffer_number) return;
  ++counts_.flushed;
  close(due.stream);
}

double Streamer::forwarded_s(int32_t rank, double work_s) {
  if (work_s == 0) return now_s();
  return busy_until_s_[rank] = std::max(busy_until_s_[rank], now_s()) + work_s;
}

void Streamer::Buffer::open(int32_t sender, int32_t receiver, const Transfer& first_item) {
  flow_ = {};
  flow_.message = first_item.message;
  flow_.sender = sender;
  flow_.receiver = receiver;
  flow_.path = first_item.path;
  flow_.serial = static_cast<int64_t>(platforms::scrambled(first_item.key()));
  items_.clear();
  forwarding_s = 0;
}

double Streamer::Buffer::add(Transfer& item) {
  const std::optional<int64_t> held_bytes = items_.empty() ? std::nullopt : std::optional(flow_.bytes);
  items_.push_back(&item);
  flow_.bytes += streamer_.bytes_of(item);
  return added_s(streamer_.messaging_.isend_overhead_s, held_bytes, streamer_.bytes_of(item));
}

void Streamer::Buffer::close() {
  stage_ = Stage::kLeave;
  streamer_.resume_at(streamer_.forwarded_s(flow_.sender, forwarding_s), *this);
}

void Streamer::Buffer::resume() {
  switch (stage_) {
    case Stage::kLeave:
      leave();
      break;
    case Stage::kArrive:
      arrive();
      break;
    case Stage::kForward:
      forward();
  }
}

void Streamer::Buffer::leave() {
  stage_ = Stage::kArrive;
  streamer_.library_.choose_protocol(flow_, false);
  streamer_.driver_.receive(flow_);
  streamer_.driver_.send(flow_);
  if (!flow_.is_buffered) await(flow_.send);
  await(flow_.receive);
}

void Streamer::Buffer::arrive() {
  const double overhead_s = std::max(streamer_.messaging_.receive_overhead_s.at(flow_.bytes), 0.0);
  const double share_s = overhead_s / static_cast<double>(items_.size());
  std::vector<double>& shares_s = streamer_.unpacking_s_;
  shares_s.resize(std::max(shares_s.size(), static_cast<size_t>(flow_.flow) + 1));
  shares_s[flow_.flow] = share_s;
  double passing_s = 0;
  for (Transfer* item : items_) {
    item->flow = flow_.flow;
    item->start_s = flow_.start_s;
    item->ideal_end_s = flow_.ideal_end_s;
    item->end_s = flow_.end_s;
    item->land();
    if (item->receiver == flow_.receiver) {
      item->complete_send();
      item->complete_receive();
    } else {
      passing_s += share_s;
    }
  }
  stage_ = Stage::kForward;
  streamer_.resume_at(streamer_.forwarded_s(flow_.receiver, passing_s), *this);
}

void Streamer::Buffer::forward() {
  for (Transfer* item : items_) {
    if (item->receiver != flow_.receiver) streamer_.enqueue(*item, flow_.receiver);
  }
  streamer_.spare_.push_back(this);
}

}  // namespace tracewind::replay
