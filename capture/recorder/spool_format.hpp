// The file in which a thread leaves its records, for `encoder/` to turn into OTF2 after the run.
//
//     SpoolHeader | the latest records | ... kSpoolBufferBytes | all earlier records
//
// A record is a byte for its kind, then its fields at seven bits a byte, the low bits first.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace tracewind::recorder {

// Remains can be assembled by a later Tracewind, so any change to this file takes a new version.
constexpr int kSpoolVersion = 4;
constexpr std::size_t kSpoolBufferBytes = std::size_t{1} << 20;

// Both count bytes of records. Each changes in one store, so the file is consistent whenever its writer dies.
struct SpoolHeader {
  std::uint64_t committed_bytes;
  std::uint64_t spilled_bytes;
};

// Times are nanoseconds since the previous record with a time. The records of a call lie between its Enter
// and Leave, and have no time of their own.
enum class Record : std::uint8_t {
  Enter,       // time, region, caller
  Leave,       // time
  PhaseBegin,  // time, region
  PhaseEnd,    // time
  Time,        // time: of the OpenMP records that follow
  Delay,       // time: the recorder's own work has prolonged a task's creation until then
  Cpu,         // CPU time, time asleep: for the next of the six above
  Spill,       // duration
  Polls,       // count, time folded, brief work
  FileWait,

  // OpenMP. Each parallel region has a number, and a task is known in it by its creator and generation.
  ConstructBegin,  // region
  ConstructEnd,
  Fork,  // threads requested, caller
  Join,
  TeamBegin,   // parallel region, member
  TeamEnd,     // parallel region. Only the primary thread has one: the others hear of the end too late
  TaskCreate,  // region, generation, flags
  Depend,      // Dependence, address: of the task just created, or the taskwait just begun
  TaskSwitch,  // creator, generation: on top of the task that was running
  TaskSuspend,
  TaskEnd,
  TaskEndedElsewhere,  // parallel region, creator, generation: the latest time for its TaskEnd
  Reopen,              // region: a resumed task was inside it
  LockAcquire,         // lock, order
  LockRelease,

  Send,          // communicator, peer, tag, bytes
  Isend,         // communicator, peer, tag, bytes, request, SendMode
  Recv,          // communicator, peer, tag, bytes
  Irecv,         // communicator, peer, tag, bytes, request
  IrecvRequest,  // request
  IsendComplete,
  Cancelled,
  Freed,
  Probed,  // communicator, peer, tag

  // These belong to the next record of the group after them.
  CollectiveBegin,
  RmaCollectiveBegin,
  PersistentStart,  // region
  BytesToPeer,      // peer, bytes
  CommCreate,       // communicator
  CommDestroy,
  WinCreate,  // window
  WinDestroy,

  CollectiveEnd,       // communicator, operation, root, sent, received, block
  CollectiveRequest,   // communicator, request
  CollectiveComplete,  // communicator, operation, root, sent, received, block, request
  RmaCollectiveEnd,    // window, operation

  Put,  // window, target, request, offset, bytes
  Get,
  Atomic,       // window, target, request, offset, sent, received, type
  RmaComplete,  // window, request
  Post,         // window, group
  Start,
  Complete,
  Wait,
  Lock,    // window, target, type
  Unlock,  // window, target
  Flush,

  // What happened outside a time window, as far as it decides which records inside it belong together.
  Skipped,    // the `order_fields` of a record, padded to three; its kind; how many there were
  LateIrecv,  // as Irecv
};

enum class Dependence : std::uint8_t { In, Out, MutexInOutSet, InOutSet, AllMemory };

constexpr bool has_time(Record record) { return record <= Record::Delay; }
constexpr bool is_openmp(Record record) {
  return record == Record::Time || record == Record::Delay ||
         (record >= Record::ConstructBegin && record <= Record::LockRelease);
}

enum class SendMode : std::uint8_t { ByRegion, Synchronous, Buffered };

// The tag of a partitioned transfer, and the communicator in the request of a persistent collective, have the
// number of their series (mpi/series.hpp) in their upper half.
constexpr std::uint64_t in_series(std::uint32_t field, std::uint32_t series) {
  return std::uint64_t{series} << 32 | field;
}
constexpr std::uint32_t series_of(std::uint64_t field) { return field >> 32; }
constexpr std::uint32_t without_series(std::uint64_t field) { return static_cast<std::uint32_t>(field); }

constexpr std::size_t kMaxFields = 7;
using Fields = std::array<std::uint64_t, kMaxFields>;

constexpr std::size_t field_count(Record record) {
  switch (record) {
    case Record::FileWait:
    case Record::ConstructEnd:
    case Record::Join:
    case Record::TaskSuspend:
    case Record::TaskEnd:
    case Record::CollectiveBegin:
    case Record::RmaCollectiveBegin:
      return 0;
    case Record::PhaseBegin:
    case Record::Cpu:
    case Record::Fork:
    case Record::TeamBegin:
    case Record::Depend:
    case Record::TaskSwitch:
    case Record::LockAcquire:
    case Record::LockRelease:
    case Record::BytesToPeer:
    case Record::CollectiveRequest:
    case Record::RmaCollectiveEnd:
    case Record::RmaComplete:
    case Record::Post:
    case Record::Start:
    case Record::Complete:
    case Record::Wait:
    case Record::Unlock:
    case Record::Flush:
      return 2;
    case Record::Enter:
    case Record::Polls:
    case Record::TaskCreate:
    case Record::TaskEndedElsewhere:
    case Record::Probed:
    case Record::Lock:
      return 3;
    case Record::Send:
    case Record::Recv:
      return 4;
    case Record::Put:
    case Record::Get:
    case Record::Irecv:
    case Record::LateIrecv:
    case Record::Skipped:
      return 5;
    case Record::Isend:
    case Record::CollectiveEnd:
      return 6;
    case Record::CollectiveComplete:
    case Record::Atomic:
      return 7;
    default:
      return 1;
  }
}

// MPI pairs operations by their order. This many leading fields name the queue in which a record counts.
constexpr std::size_t order_fields(Record record) {
  switch (record) {
    case Record::Send:
    case Record::Isend:
    case Record::Recv:
    case Record::Irecv:
      return 3;
    case Record::Post:
    case Record::Start:
      return 2;
    case Record::CollectiveEnd:
    case Record::CollectiveRequest:
    case Record::RmaCollectiveEnd:
      return 1;
    default:
      return 0;
  }
}

}  // namespace tracewind::recorder
