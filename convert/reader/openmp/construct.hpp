// What a region is to OpenMP.
#pragma once

#include <otf2/otf2.h>

#include <cstdint>
#include <string>

namespace tracewind::convert {

enum class Construct : int8_t {
  kOther,
  kTiedTask,
  kBlock,           // the body of a critical or an ordered section
  kTaskgroup,       // its last child is a kTaskgroupEnd
  kWholeTaskgroup,  // Score-P's, in which nothing tells the body from the wait at its end
  // From here on, the time is the runtime's.
  kRuntime,
  kCreation,
  kBarrier,
  kTaskwait,
  kTaskgroupEnd,
  kLock,
  kOrdered,
};

inline bool is_sync(Construct construct) { return construct >= Construct::kRuntime; }

// The reader ends such a region as soon as the lock is had, since only that part is a wait.
inline bool awaits_lock(Construct construct) {
  return construct == Construct::kLock || construct == Construct::kOrdered;
}

// Roles alone do not tell: under OMPT, Score-P gives a taskwait and a taskgroup the role of a barrier.
inline Construct construct_of(const std::string& name, OTF2_RegionRole role) {
  const auto is = [&](const char* prefix) { return name.rfind(prefix, 0) == 0; };
  if (is("!$omp end taskgroup")) return Construct::kTaskgroupEnd;
  if (is("!$omp taskgroup"))
    return role == OTF2_REGION_ROLE_CODE ? Construct::kTaskgroup : Construct::kWholeTaskgroup;
  if (is("!$omp taskwait")) return Construct::kTaskwait;
  if (is("omp_set_") || is("omp_test_")) return Construct::kLock;
  if (is("omp_unset_")) return Construct::kRuntime;
  switch (role) {
    case OTF2_REGION_ROLE_TASK:
      return Construct::kTiedTask;
    case OTF2_REGION_ROLE_TASK_CREATE:
      return Construct::kCreation;
    case OTF2_REGION_ROLE_TASK_WAIT:
      return Construct::kTaskwait;
    case OTF2_REGION_ROLE_BARRIER:
    case OTF2_REGION_ROLE_IMPLICIT_BARRIER:
      return Construct::kBarrier;
    case OTF2_REGION_ROLE_CRITICAL:
      return Construct::kLock;
    case OTF2_REGION_ROLE_ORDERED:
      return Construct::kOrdered;
    case OTF2_REGION_ROLE_CRITICAL_SBLOCK:
    case OTF2_REGION_ROLE_ORDERED_SBLOCK:
      return Construct::kBlock;
    default:
      return Construct::kOther;
  }
}

// How a `depend` clause uses an address. kOut stands for inout too.
enum class Access : int8_t { kIn, kOut, kMutexInOutSet, kInOutSet, kAllMemory };

}  // namespace tracewind::convert
