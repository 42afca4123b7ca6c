#include "capture/recorder/mpi/completion.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "capture/recorder/mpi/requests.hpp"
#include "capture/recorder/mpi/sizes.hpp"

namespace tracewind::recorder::mpi {
namespace {

void write_completion(Thread& thread, std::int64_t time_ns, const Request& request,
                      const MPI_Status& status) {
  if (request.kind == Request::Silent) return;
  int cancelled = 0;
  PMPI_Test_cancelled(&status, &cancelled);
  if (cancelled != 0) {
    thread.events().write(OTF2_EvtWriter_MpiRequestCancelled, time_ns, request.id);
  } else if (request.kind == Request::Send) {
    thread.events().write(OTF2_EvtWriter_MpiIsendComplete, time_ns, request.id);
  } else {
    thread.events().write(OTF2_EvtWriter_MpiIrecv, time_ns, status.MPI_SOURCE, request.communicator,
                          status.MPI_TAG, received_bytes(status), request.id);
  }
}

// Uninitialised room for the length of a call, on the stack unless there is much of it.
template <class Item>
class Scratch {
 public:
  Item* reserve(int count) {
    if (count <= static_cast<int>(few_.size())) return few_.data();
    many_.resize(count);
    return many_.data();
  }

 private:
  std::array<Item, 32> few_;
  std::vector<Item> many_;
};

// The requests given to one call. MPI overwrites the handles of those that finish, so they are kept here.
class Completion {
 public:
  Completion(Thread& thread, int count, MPI_Request* requests)
      : thread_(thread),
        count_(requests != nullptr ? std::max(count, 0) : 0),
        requests_(requests),
        handles_(handle_room_.reserve(count_)) {
    std::copy_n(requests, count_, handles_);
    // MPI may give a finished request's handle to another thread before this call returns.
    if (!Requests::get().concurrent()) return;
    for (int index = 0; index < count_; ++index) claimed_.push_back(take(index));
  }

  Completion(const Completion&) = delete;
  Completion& operator=(const Completion&) = delete;

  ~Completion() {
    for (std::size_t index = 0; index < claimed_.size(); ++index) {
      if (const auto& request = claimed_[index]) Requests::get().put_back(handles_[index], *request);
    }
  }

  // The program's statuses, or the recorder's own if the program ignores them.
  MPI_Status* status(MPI_Status* given) {
    return given != MPI_STATUS_IGNORE ? given : status_room_.reserve(1);
  }
  MPI_Status* statuses(MPI_Status* given) {
    return given != MPI_STATUSES_IGNORE ? given : status_room_.reserve(count_);
  }

  // Records the request if it has finished, which its handle shows even when the call returned an error.
  void settle(int index, const MPI_Status* status) {
    if (index < 0 || index >= count_ || !finished(index)) return;
    const auto request = claimed_.empty() ? take(index) : std::exchange(claimed_[index], std::nullopt);
    if (!request) return;
    if (end_ns_ == 0) end_ns_ = wall_ns();
    write_completion(thread_, end_ns_, *request, *status);
  }

  void settle_all(const MPI_Status* statuses) {
    for (int index = 0; index < count_; ++index) settle(index, statuses + index);
  }

 private:
  bool finished(int index) const { return requests_[index] != handles_[index]; }
  std::optional<Request> take(int index) { return Requests::get().take(handles_[index], requests_ + index); }

  Thread& thread_;
  int count_;
  MPI_Request* requests_;
  Scratch<MPI_Request> handle_room_;
  Scratch<MPI_Status> status_room_;
  MPI_Request* handles_;
  std::vector<std::optional<Request>> claimed_;
  std::int64_t end_ns_ = 0;
};

}  // namespace

int wait(Thread& thread, decltype(PMPI_Wait)* real, MPI_Request* request, MPI_Status* status) {
  Completion completion(thread, 1, request);
  status = completion.status(status);
  const int result = real(request, status);
  completion.settle(0, status);
  return result;
}

int test(Thread& thread, decltype(PMPI_Test)* real, MPI_Request* request, int* done, MPI_Status* status) {
  Completion completion(thread, 1, request);
  status = completion.status(status);
  const int result = real(request, done, status);
  completion.settle(0, status);
  return result;
}

int waitall(Thread& thread, decltype(PMPI_Waitall)* real, int count, MPI_Request* requests,
            MPI_Status* statuses) {
  Completion completion(thread, count, requests);
  statuses = completion.statuses(statuses);
  const int result = real(count, requests, statuses);
  completion.settle_all(statuses);
  return result;
}

int testall(Thread& thread, decltype(PMPI_Testall)* real, int count, MPI_Request* requests, int* done,
            MPI_Status* statuses) {
  Completion completion(thread, count, requests);
  statuses = completion.statuses(statuses);
  const int result = real(count, requests, done, statuses);
  completion.settle_all(statuses);
  return result;
}

int waitany(Thread& thread, decltype(PMPI_Waitany)* real, int count, MPI_Request* requests, int* index,
            MPI_Status* status) {
  Completion completion(thread, count, requests);
  status = completion.status(status);
  const int result = real(count, requests, index, status);
  if (index != nullptr) completion.settle(*index, status);
  return result;
}

int testany(Thread& thread, decltype(PMPI_Testany)* real, int count, MPI_Request* requests, int* index,
            int* done, MPI_Status* status) {
  Completion completion(thread, count, requests);
  status = completion.status(status);
  const int result = real(count, requests, index, done, status);
  if (index != nullptr) completion.settle(*index, status);
  return result;
}

int some(Thread& thread, decltype(PMPI_Waitsome)* real, int count, MPI_Request* requests, int* done_count,
         int* indices, MPI_Status* statuses) {
  Completion completion(thread, count, requests);
  statuses = completion.statuses(statuses);
  const int result = real(count, requests, done_count, indices, statuses);
  if ((result == MPI_SUCCESS || result == MPI_ERR_IN_STATUS) && *done_count != MPI_UNDEFINED) {
    for (int done = 0; done < *done_count; ++done) completion.settle(indices[done], statuses + done);
  }
  return result;
}

// The program learns of the completion here, so the wait that later frees the request has nothing to record.
int request_get_status(Thread& thread, decltype(PMPI_Request_get_status)* real, MPI_Request request,
                       int* done, MPI_Status* status) {
  MPI_Status own{};
  if (status == MPI_STATUS_IGNORE) status = &own;
  const int result = real(request, done, status);
  if (result != MPI_SUCCESS || *done == 0) return result;
  if (auto finished = Requests::get().take(request, nullptr)) {
    write_completion(thread, wall_ns(), *finished, *status);
    finished->kind = Request::Silent;
    Requests::get().put_back(request, *finished);
  }
  return result;
}

// As in Score-P, a request that is freed never completes in the trace.
int request_free(Thread&, decltype(PMPI_Request_free)* real, MPI_Request* request) {
  if (request != nullptr) Requests::get().take(*request, request);
  return real(request);
}

}  // namespace tracewind::recorder::mpi
