// The process's OpenMP runtime: whether it is followed, where its code lies, and the cores of its teams.
#pragma once

#include <sched.h>

namespace tracewind::recorder::openmp {

// False if the user has turned OpenMP's recording off.
bool is_wanted();
// The runtime, which holds `function`, has taken the recorder as its tool.
void attach_runtime(const void* function);

// Whether an address that the runtime gives for a construct fails to lie in the program.
bool is_unknown_place(const void* place);
// The innermost call from the program into the runtime, or null. It takes microseconds.
const void* find_place_on_stack();

// All the process's cores, even if the runtime has bound the calling thread to one of them.
cpu_set_t team_cores();
// The size that teams will probably have. The runtime's default counts only for a program that has said that
// it has threads, since many are linked to OpenMP and never start one.
int expected_threads(bool has_declared_threads);

// These tell the journal what it has not heard yet.
void note_team(unsigned size);
void note_task();
// Leaves what is needed to tell whether OpenMP went unrecorded: its users, and the CPU time of other threads.
void note_runtime();

}  // namespace tracewind::recorder::openmp
