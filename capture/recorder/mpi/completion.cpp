#include "capture/recorder/mpi/completion.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "capture/recorder/mpi/collectives.hpp"
#include "capture/recorder/mpi/exchanges.hpp"
#include "capture/recorder/mpi/persistent.hpp"
#include "capture/recorder/mpi/point_to_point.hpp"
#include "capture/recorder/mpi/sizes.hpp"

namespace tracewind::recorder::mpi {
namespace {

bool was_cancelled(const MPI_Status& status) {
#ifdef OPEN_MPI
  return status._cancelled != 0;  // part of its ABI, and cheaper than asking
#else
  int cancelled = 0;
  PMPI_Test_cancelled(&status, &cancelled);
  return cancelled != 0;
#endif
}

void write_completion(Thread& thread, const Request& request, const MPI_Status& status) {
  if (request.kind == Request::Collective) {
    write_collective_completion(thread, request);
  } else if (request.kind == Request::Exchange) {
    if (was_cancelled(status)) thread.lose_traffic();  // which half was, the status does not say
    write_exchange_completion(thread, request);
  } else if (request.kind == Request::OneSided) {
    thread.write<Record::RmaComplete>(request.over, request.id);
  } else if (request.kind != Request::Send && request.kind != Request::Receive) {
    return;
  } else if (was_cancelled(status)) {
    thread.write<Record::Cancelled>(request.id);
  } else if (request.kind == Request::Send) {
    thread.write<Record::IsendComplete>(request.id);
  } else {
    write_arrival(thread, request, status);
  }
}

// Whether a call that may have failed has finished the request to which `status` belongs.
bool is_finished(int result, const MPI_Status& status) {
  return result == MPI_ERR_IN_STATUS ? status.MPI_ERROR != MPI_ERR_PENDING : took_message(result);
}

bool is_set(const int* flag) { return flag != nullptr && *flag != 0; }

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
    thread.allow_for_requests(count_);
    std::copy_n(requests, count_, handles_);
    // MPI may give a finished request's handle to another thread before this call returns.
    if (!calls_are_concurrent) return;
    for (int index = 0; index < count_; ++index) claimed_.push_back(take(index));
  }

  Completion(const Completion&) = delete;
  Completion& operator=(const Completion&) = delete;

  ~Completion() {
    if (finished_files_ > 0 && finished_others_ == 0) thread_.write<Record::FileWait>();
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

  // Records the request if it has finished. Its handle shows that even when the call returned an error,
  // but that of a persistent request stays the same, and only `reported` tells.
  [[gnu::flatten]] void settle(int index, const MPI_Status* status, bool reported) {
    if (index < 0 || index >= count_) return;
    const bool released = requests_[index] != handles_[index];
    if (!released && !reported) return;
    const auto request = claimed_.empty() ? take(index) : std::exchange(claimed_[index], std::nullopt);
    if (released || request) thread_.poll_succeeded();
    if (!request || request->kind == Request::Silent) return;
    ++(request->kind == Request::File ? finished_files_ : finished_others_);
    write_completion(thread_, *request, *status);
  }

  void settle_all(const MPI_Status* statuses, int result, bool done) {
    if (statuses == nullptr || (result == MPI_SUCCESS && !done)) return;
    for (int index = 0; index < count_; ++index) {
      settle(index, statuses + index, is_finished(result, statuses[index]));
    }
  }

 private:
  std::optional<Request> take(int index) { return Requests::get().take(handles_[index], requests_ + index); }

  Thread& thread_;
  int count_;
  MPI_Request* requests_;
  Scratch<MPI_Request> handle_room_;
  Scratch<MPI_Status> status_room_;
  MPI_Request* handles_;
  std::vector<std::optional<Request>> claimed_;
  int finished_files_ = 0;
  int finished_others_ = 0;
};

}  // namespace

void write_arrival(Thread& thread, const Request& receive, const MPI_Status& status) {
  thread.write<Record::Irecv>(receive.over, status.MPI_SOURCE, status.MPI_TAG, received_bytes(status),
                              receive.id);
}

[[gnu::flatten]] int wait(Thread& thread, decltype(PMPI_Wait)* real, MPI_Request* request,
                          MPI_Status* status) {
  Completion completion(thread, 1, request);
  status = completion.status(status);
  const int result = real(request, status);
  completion.settle(0, status, took_message(result));
  return result;
}

[[gnu::flatten]] int test(Thread& thread, decltype(PMPI_Test)* real, MPI_Request* request, int* done,
                          MPI_Status* status) {
  Completion completion(thread, 1, request);
  status = completion.status(status);
  const int result = real(request, done, status);
  completion.settle(0, status, took_message(result) && is_set(done));
  return result;
}

[[gnu::flatten]] int waitall(Thread& thread, decltype(PMPI_Waitall)* real, int count, MPI_Request* requests,
                             MPI_Status* statuses) {
  Completion completion(thread, count, requests);
  statuses = completion.statuses(statuses);
  const int result = real(count, requests, statuses);
  completion.settle_all(statuses, result, true);
  return result;
}

int testall(Thread& thread, decltype(PMPI_Testall)* real, int count, MPI_Request* requests, int* done,
            MPI_Status* statuses) {
  Completion completion(thread, count, requests);
  statuses = completion.statuses(statuses);
  const int result = real(count, requests, done, statuses);
  completion.settle_all(statuses, result, is_set(done));
  return result;
}

int waitany(Thread& thread, decltype(PMPI_Waitany)* real, int count, MPI_Request* requests, int* index,
            MPI_Status* status) {
  Completion completion(thread, count, requests);
  status = completion.status(status);
  const int result = real(count, requests, index, status);
  if (index != nullptr) completion.settle(*index, status, took_message(result));
  return result;
}

int testany(Thread& thread, decltype(PMPI_Testany)* real, int count, MPI_Request* requests, int* index,
            int* done, MPI_Status* status) {
  Completion completion(thread, count, requests);
  status = completion.status(status);
  const int result = real(count, requests, index, done, status);
  if (index != nullptr) completion.settle(*index, status, took_message(result));
  return result;
}

int some(Thread& thread, decltype(PMPI_Waitsome)* real, int count, MPI_Request* requests, int* done_count,
         int* indices, MPI_Status* statuses) {
  Completion completion(thread, count, requests);
  statuses = completion.statuses(statuses);
  const int result = real(count, requests, done_count, indices, statuses);
  if ((result == MPI_SUCCESS || result == MPI_ERR_IN_STATUS) && *done_count != MPI_UNDEFINED) {
    for (int done = 0; done < *done_count; ++done) completion.settle(indices[done], statuses + done, true);
  }
  return result;
}

// The program learns of the completion here, so the wait that later frees the request has nothing to record.
int request_get_status(Thread& thread, decltype(PMPI_Request_get_status)* real, MPI_Request request,
                       int* done, MPI_Status* status) {
  Status own(status);
  const int result = real(request, done, own.get());
  if (result != MPI_SUCCESS || *done == 0) return result;
  if (auto finished = Requests::get().take(request, nullptr)) {
    if (finished->kind != Request::Silent) thread.poll_succeeded();
    if (finished->kind == Request::File) thread.write<Record::FileWait>();
    write_completion(thread, *finished, *own.get());
    finished->kind = Request::Silent;
    Requests::get().put_back(request, *finished);
  }
  return result;
}

// As in Score-P, a send that is freed never completes in the trace. A receive must have ended by now, or
// nobody learns which message it takes.
int request_free(Thread& thread, decltype(PMPI_Request_free)* real, MPI_Request* request) {
  if (request == nullptr) return real(request);
  forget_persistent(*request);
  const Request freed = Requests::get().take(*request, request).value_or(Request{});
  if (freed.kind == Request::Send) thread.write<Record::Freed>(freed.id);
  if (freed.kind == Request::Receive || freed.kind == Request::Exchange) {
    int done = 0;
    MPI_Status status{};
    PMPI_Request_get_status(*request, &done, &status);
    if (done != 0) {
      write_completion(thread, freed, status);
    } else {
      thread.lose_traffic();
    }
  }
  return real(request);
}

}  // namespace tracewind::recorder::mpi
