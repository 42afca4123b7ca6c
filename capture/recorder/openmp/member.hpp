// A thread as OpenMP sees it: the teams that it is in, and the tasks that it runs, each on top of another.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "capture/recorder/openmp/constructs.hpp"
#include "capture/recorder/openmp/locks.hpp"
#include "capture/recorder/openmp/ompt.hpp"
#include "capture/recorder/thread.hpp"

namespace tracewind::recorder::openmp {

// One run of a parallel region.
struct Team {
  std::uint64_t number;
  const void* place;
  Stage stage;
};

// An explicit task, from its creation to its end. Null stands for the thread's implicit one.
struct Task {
  std::uint32_t creator;
  std::uint32_t generation;
  OTF2_RegionRef region;
  const void* place;
  unsigned flags;
  bool has_begun = false;
  std::vector<Scope> scopes;  // while it is suspended
};

class Member {
 public:
  explicit Member(Thread& thread) : thread_(thread) {}
  Member(const Member&) = delete;
  Member& operator=(const Member&) = delete;
  ~Member();

  bool is_in_mpi() const { return thread_.in_call(); }
  // Only what happens inside a parallel region is recorded, and only if that began inside the window.
  bool is_recording() const { return !seats_.empty() && seats_.back().is_recorded && !is_in_mpi(); }

  Team* fork(unsigned requested_threads, const void* place);
  void join();
  // A null team is one that is not followed.
  void begin_team(const Team* team, unsigned size, unsigned index);
  void end_team();

  // The rest is only for a member that is recording.

  // The runtime says that `task` is running. An untied task on top of it has then ended without a word.
  void return_to(const Task* task);

  bool is_alone() const { return seats_.back().size == 1; }
  bool is_in_final_task() const { return (running_.back().flags & ompt::kFinal) != 0; }
  Task* create_task(unsigned flags, const void* place, const void* body);
  void add_dependences(bool of_task, const ompt::Dependence* dependences, int count);
  void switch_task(Task* from, Task* to);
  // Deletes `task`.
  void end_task(Task* task, const Task* next);
  void begin_taskloop();
  void end_taskloop() { running_.back().is_in_taskloop = false; }

  void begin_wait(Construct construct, const void* place);
  void end_wait();
  void begin_dependence_wait(const void* place);
  void end_dependence_wait();
  void begin_taskgroup(const void* place);
  void end_taskgroup(const void* place);

  void request_lock(const void* place);
  void acquire_lock(ompt::Mutex kind, Lock& lock);
  void release_lock(ompt::Mutex kind, const Lock& lock);

 private:
  // The thread's part in a team.
  struct Seat {
    Team team;
    bool is_recorded;
    bool is_primary;
    unsigned size;
    unsigned index;
    std::size_t first_running;
    std::uint32_t generations = 0;
  };

  // A task's latest, until its next construct.
  struct DependenceWait {
    const void* place = nullptr;
    std::vector<ompt::Dependence> dependences;
  };

  // It repeats what it needs of its task, which another thread may delete if it is untied.
  struct Running {
    const Task* task;
    unsigned flags;
    const void* place;
    std::size_t depth;  // of the thread's scopes beneath it
    DependenceWait wait;
    bool is_in_taskloop = false;
  };

  const void* known(const void* place) const;
  void begin_construct(Construct construct, const void* place, Scope::Kind kind);
  bool continues_wait(const void* place) const;
  void write_dependence(const ompt::Dependence& dependence);
  bool is_suspension(const Task* from, const Task* to) const;
  void run(Task& task);
  void end_running();

  Thread& thread_;
  Constructs constructs_;
  std::deque<Team> forked_;  // which keeps its items in place for the other members
  std::vector<Seat> seats_;
  std::vector<Running> running_;
  bool has_been_worker_ = false;
  Reading lock_request_;
  const void* lock_place_ = nullptr;
};

}  // namespace tracewind::recorder::openmp
