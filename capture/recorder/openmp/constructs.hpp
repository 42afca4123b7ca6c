// The region of each OpenMP construct in the program, which is named after its kind and its place.
#pragma once

#include <otf2/otf2.h>

#include <array>
#include <cstdint>

namespace tracewind::recorder::openmp {

enum class Construct : std::uint8_t {
  Caller,  // the function that holds a parallel region
  Parallel,
  Barrier,
  ImplicitBarrier,
  CreateTask,
  Task,
  UntiedTask,
  Taskloop,
  UntiedTaskloop,
  Taskwait,
  Taskgroup,
  EndTaskgroup,
  Critical,
  CriticalBlock,
  Ordered,
  OrderedBlock,
  // These are functions, with one region for all places.
  SetLock,
  TestLock,
  UnsetLock,
  SetNestLock,
  TestNestLock,
  UnsetNestLock,
};

// One for each thread. A place is the address to which the construct's call of the runtime returns.
class Constructs {
 public:
  OTF2_RegionRef region_of(Construct construct, const void* place) {
    Known& known = known_[(reinterpret_cast<std::uintptr_t>(place) + static_cast<int>(construct)) % kSlots];
    if (known.place != place || known.construct != construct) {
      known = {place, construct, look_up(construct, place)};
      ++misses_;
    }
    return known.region;
  }

  // A miss may take a tenth of a millisecond.
  std::uint64_t misses() const { return misses_; }

 private:
  struct Known {
    const void* place = this;  // which no construct has
    Construct construct = Construct::Caller;
    OTF2_RegionRef region = OTF2_UNDEFINED_REGION;
  };

  static constexpr std::size_t kSlots = 1024;

  static OTF2_RegionRef look_up(Construct construct, const void* place);

  std::array<Known, kSlots> known_;
  std::uint64_t misses_ = 0;
};

}  // namespace tracewind::recorder::openmp
