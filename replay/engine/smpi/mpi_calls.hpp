// The MPI calls that an SMPI actor makes for a transfer. No byte is ever copied.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <new>
#include <vector>

#include "replay/engine/smpi/internals.hpp"
#include "replay/engine/transfer.hpp"

namespace tracewind::replay {

class MpiCalls {
 public:
  // SMPI counts bytes in an int. It is told no more than this of any message; the wire knows the true size.
  static constexpr int64_t kMostBytes = 1 << 30;

  struct Handles {
    int tag = 0;
    MPI_Request send = MPI_REQUEST_NULL;
    MPI_Request receive = MPI_REQUEST_NULL;
  };

  explicit MpiCalls(size_t ranks) : tags_(ranks), ended_(ranks) {
    if (buffer_ == MAP_FAILED) throw std::bad_alloc();
  }
  MpiCalls(const MpiCalls&) = delete;
  MpiCalls& operator=(const MpiCalls&) = delete;
  ~MpiCalls() { munmap(buffer_, kMostBytes); }

  // A tag of its own pins each receive to its send. Tags are used again, as SMPI keeps a count for each.
  Handles open(const Transfer& transfer) {
    Tags& tags = tags_[transfer.sender];
    if (tags.free.empty()) return {tags.count++};
    const int tag = tags.free.back();
    tags.free.pop_back();
    return {tag};
  }
  void close(const Transfer& transfer, const Handles& handles) {
    tags_[transfer.sender].free.push_back(handles.tag);
  }

  void send(const Transfer& transfer, Handles& handles) const {
    const auto call = transfer.is_eager ? Smpi::isend : Smpi::issend;
    handles.send = call(buffer_, count(transfer), MPI_BYTE, transfer.receiver, handles.tag, MPI_COMM_WORLD);
  }
  void receive(const Transfer& transfer, Handles& handles) const {
    handles.receive =
        Smpi::irecv(buffer_, count(transfer), MPI_BYTE, transfer.sender, handles.tag, MPI_COMM_WORLD);
  }

  void note_ended(int32_t rank, MPI_Request request) { ended_[rank].push_back(request); }
  void wait_for_ended(int32_t rank) {
    for (MPI_Request& request : ended_[rank]) Smpi::wait(&request, MPI_STATUS_IGNORE);
    ended_[rank].clear();
  }

 private:
  using Smpi = simgrid::smpi::Request;

  struct Tags {
    int count = 0;
    std::vector<int> free;
  };

  static int count(const Transfer& transfer) {
    return static_cast<int>(std::min(transfer.bytes, kMostBytes));
  }

  // SMPI refuses null buffers. This one is address space only, and any touch of it would fault.
  void* buffer_ = mmap(nullptr, kMostBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  std::vector<Tags> tags_;
  std::vector<std::vector<MPI_Request>> ended_;  // by rank
};

}  // namespace tracewind::replay
