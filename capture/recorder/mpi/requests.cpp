#include "capture/recorder/mpi/requests.hpp"

namespace tracewind::recorder::mpi {

std::unique_lock<std::mutex> Requests::lock() {
  return concurrent_ ? std::unique_lock(mutex_) : std::unique_lock<std::mutex>();
}

std::uint64_t& Requests::latest_id_in(const MPI_Request* variable) {
  return latest_ids_[reinterpret_cast<std::uintptr_t>(variable) / alignof(MPI_Request) % latest_ids_.size()];
}

std::uint64_t Requests::start(Request::Kind kind, OTF2_CommRef communicator, const MPI_Request* variable) {
  const auto guard = lock();
  const std::uint64_t id = ++started_;
  by_handle_and_id_.emplace(std::pair(*variable, id), Request{kind, communicator, variable, id});
  latest_id_in(variable) = id;
  return id;
}

std::optional<Request> Requests::take(MPI_Request handle, const MPI_Request* variable) {
  if (handle == MPI_REQUEST_NULL) return std::nullopt;
  const auto guard = lock();
  auto found = by_handle_and_id_.find({handle, latest_id_in(variable)});
  if (found == by_handle_and_id_.end() || found->second.variable != variable) {
    found = by_handle_and_id_.lower_bound({handle, 0});
    if (found == by_handle_and_id_.end() || found->first.first != handle) return std::nullopt;
  }
  return by_handle_and_id_.extract(found).mapped();
}

void Requests::put_back(MPI_Request handle, const Request& request) {
  const auto guard = lock();
  by_handle_and_id_.emplace(std::pair(handle, request.id), request);
}

}  // namespace tracewind::recorder::mpi
