#include "capture/recorder/mpi/requests.hpp"

#include "capture/recorder/mpi/handle_table.hpp"

namespace tracewind::recorder::mpi {

Requests::Slot& Requests::slot_of(const MPI_Request* variable) {
  return slots_[reinterpret_cast<std::uintptr_t>(variable) / alignof(MPI_Request) % slots_.size()];
}

[[gnu::noinline]] void Requests::file(Slot& slot) {
  MPI_Request handle = std::exchange(slot.unfiled_handle, MPI_REQUEST_NULL);
  if (handle != MPI_REQUEST_NULL) by_handle_and_id_.emplace(std::pair(handle, slot.request.id), slot.request);
}

std::uint64_t Requests::next_id() {
  const auto lock = lock_if_concurrent(mutex_);
  return ++started_;
}

std::uint64_t Requests::start(const Request& request, const MPI_Request* variable) {
  const auto lock = lock_if_concurrent(mutex_);
  Slot& slot = slot_of(variable);
  if (slot.unfiled_handle != MPI_REQUEST_NULL) file(slot);
  if (!std::exchange(slot.is_listed, true)) used_slots_.push_back(&slot);
  slot.unfiled_handle = *variable;
  slot.request = request;
  slot.request.variable = variable;
  return slot.request.id = request.id != 0 ? request.id : ++started_;
}

std::optional<Request> Requests::take(MPI_Request handle, const MPI_Request* variable) {
  if (handle == MPI_REQUEST_NULL) return std::nullopt;
  const auto lock = lock_if_concurrent(mutex_);
  Slot& slot = slot_of(variable);
  if (slot.request.variable != variable) return take_filed(handle, 0);
  if (slot.unfiled_handle != handle) return take_filed(handle, slot.request.id);
  slot.unfiled_handle = MPI_REQUEST_NULL;
  return slot.request;
}

[[gnu::noinline]] std::optional<Request> Requests::take_filed(MPI_Request handle, std::uint64_t likely_id) {
  for (Slot* slot : used_slots_) {
    file(*slot);
    slot->is_listed = false;
  }
  used_slots_.clear();
  auto found = by_handle_and_id_.find({handle, likely_id});
  if (found == by_handle_and_id_.end()) found = by_handle_and_id_.lower_bound({handle, 0});
  if (found == by_handle_and_id_.end() || found->first.first != handle) return std::nullopt;
  return by_handle_and_id_.extract(found).mapped();
}

void Requests::put_back(MPI_Request handle, const Request& request) {
  const auto lock = lock_if_concurrent(mutex_);
  by_handle_and_id_.emplace(std::pair(handle, request.id), request);
}

}  // namespace tracewind::recorder::mpi
