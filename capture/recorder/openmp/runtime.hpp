// The process's OpenMP runtime: whether it is followed, where its code lies, and the cores of its teams.
#pragma once

#include <sched.h>

#include <cstdint>

namespace tracewind::recorder::openmp {

// Of the thread that makes a task.
enum class Company : std::uint8_t { Team, Alone, AloneNested };

// False if the user has turned OpenMP's recording off.
bool is_wanted();
// The runtime, which holds `function`, has taken the recorder as its tool.
void attach_runtime(const void* function);

// Whether an address that the runtime gives for a construct fails to lie in the program.
bool is_unknown_place(const void* place);
// A place at the start of a new task's code, or null. OMPT does not offer it, so it serves only for names.
const void* body_of_task(const void* tool_word);
bool replaces_libgomp();

// All the process's cores, even if the runtime has bound the calling thread to one of them.
cpu_set_t team_cores();
// The size that teams will probably have. The runtime's default counts only for a program that has said that
// it has threads, since many are linked to OpenMP and never start one.
int expected_threads(bool has_declared_threads);

// The journal counts a runtime's workers, and wants to know whether there was any task.
void note_worker(bool has_begun);
void note_task(Company company);
// Leaves what is needed to tell whether OpenMP went unrecorded: its users, and the CPU time of other threads.
void note_runtime();

}  // namespace tracewind::recorder::openmp
