// The part of OpenMP 5's tool interface that the recorder uses. The standard fixes these numbers and layouts.
// Its own header comes only with Clang, and the recorder must compile without that.
#pragma once

#include <cstdint>

namespace tracewind::recorder::ompt {

// A word that the runtime keeps for the tool with each task and parallel region. It starts as null.
struct Data {
  void* pointer;
};

// NOLINTBEGIN(performance-enum-size): the runtime passes each as an int
enum class Event : int {
  ThreadEnd = 2,
  ParallelBegin = 3,
  ParallelEnd = 4,
  TaskCreate = 5,
  TaskSchedule = 6,
  ImplicitTask = 7,
  SyncRegionWait = 16,
  MutexReleased = 17,
  Dependences = 18,
  Work = 20,
  SyncRegion = 23,
  LockInit = 24,
  MutexAcquire = 26,
  MutexAcquired = 27,
};

enum class Endpoint : int { Begin = 1, End = 2 };
// All others are barriers that the program does not spell out.
enum class Sync : int { ExplicitBarrier = 3, Taskwait = 5, Taskgroup = 6, Reduction = 7 };
enum class Work : int { Taskloop = 7 };
enum class Mutex : int { Lock = 1, TestLock, NestLock, TestNestLock, Critical, Atomic, Ordered };
enum class Status : int {
  Complete = 1,
  Yield,
  Cancel,
  Detach,
  EarlyFulfill,
  LateFulfill,
  Switch,
  TaskwaitComplete
};
enum class Depend : int {
  In = 1,
  MutexInOutSet = 4,
  Source = 5,
  Sink = 6,
  InOutSet = 7,
  OutAllMemory = 34,
  InOutAllMemory = 35
};
// NOLINTEND(performance-enum-size)

struct Dependence {
  std::uint64_t address;
  Depend type;
};

// Flags of a task.
constexpr unsigned kInitial = 0x1;
constexpr unsigned kExplicit = 0x4;
constexpr unsigned kTaskwait = 0x10;
constexpr unsigned kUndeferred = 0x0800'0000;
constexpr unsigned kUntied = 0x1000'0000;
constexpr unsigned kFinal = 0x2000'0000;
// Of a parallel region.
constexpr unsigned kLeague = 0x4000'0000;

// What `SetCallback` answers if the runtime reports every such event.
constexpr int kAlways = 5;

using Function = void (*)();
using LookUp = Function (*)(const char* name);
using SetCallback = int (*)(Event, Function);
using GetTaskInfo = int (*)(int ancestor, int* flags, Data** task, void** frame, Data** parallel,
                            int* thread);

struct Tool {
  int (*initialize)(LookUp, int device, Data*);
  void (*finalize)(Data*);
  Data data;
};

}  // namespace tracewind::recorder::ompt
