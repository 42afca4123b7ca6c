#include "capture/recorder/mpi/requests.hpp"

#include "capture/recorder/mpi/handle_table.hpp"

namespace tracewind::recorder::mpi {

std::uint64_t& Requests::latest_id_in(const MPI_Request* variable) {
  return latest_ids_[reinterpret_cast<std::uintptr_t>(variable) / alignof(MPI_Request) % latest_ids_.size()];
}

void Requests::insert(MPI_Request handle, const Request& request) {
  if (spare_nodes_.empty()) {
    by_handle_and_id_.emplace(std::pair(handle, request.id), request);
    return;
  }
  Table::node_type& node = spare_nodes_.back();
  node.key() = {handle, request.id};
  node.mapped() = request;
  by_handle_and_id_.insert(std::move(node));
  spare_nodes_.pop_back();
}

std::uint64_t Requests::next_id() {
  const auto lock = lock_if_concurrent(mutex_);
  return ++started_;
}

std::uint64_t Requests::start(Request request, const MPI_Request* variable) {
  const auto lock = lock_if_concurrent(mutex_);
  if (request.id == 0) request.id = ++started_;
  request.variable = variable;
  insert(*variable, request);
  return latest_id_in(variable) = request.id;
}

std::optional<Request> Requests::take(MPI_Request handle, const MPI_Request* variable) {
  if (handle == MPI_REQUEST_NULL) return std::nullopt;
  const auto lock = lock_if_concurrent(mutex_);
  auto found = by_handle_and_id_.find({handle, latest_id_in(variable)});
  if (found == by_handle_and_id_.end() || found->second.variable != variable) {
    found = by_handle_and_id_.lower_bound({handle, 0});
    if (found == by_handle_and_id_.end() || found->first.first != handle) return std::nullopt;
  }
  return spare_nodes_.emplace_back(by_handle_and_id_.extract(found)).mapped();
}

void Requests::put_back(MPI_Request handle, const Request& request) {
  const auto lock = lock_if_concurrent(mutex_);
  insert(handle, request);
}

}  // namespace tracewind::recorder::mpi
