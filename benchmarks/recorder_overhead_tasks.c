/* Empty tasks, so that all that a recorder adds shows. For each pattern, a line gives its name and the
 * process's CPU time for a task, in nanoseconds. Waiting threads should sleep, or their spinning would count.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static volatile char cells[64];

static double cpu_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return ((double)now.tv_sec * 1e9) + (double)now.tv_nsec;
}

static void independent(int tasks) {
  for (int i = 0; i < tasks; i++) {
#pragma omp task
    (void)cells[0];
  }
}

static void dependent(int tasks) {
  for (int i = 0; i < tasks; i++) {
#pragma omp task depend(in : cells[i % 64], cells[(i + 1) % 64]) depend(out : cells[(i + 2) % 64])
    (void)cells[0];
    if (i % 1000 == 999) {
#pragma omp taskwait
    }
  }
}

static void recursive(int tasks) {
  if (tasks < 2) return;
#pragma omp task
  recursive((tasks - 2) / 2);
#pragma omp task
  recursive((tasks - 2) / 2);
#pragma omp taskwait
}

static void measure(const char* name, void (*pattern)(int), int tasks) {
  const double start_ns = cpu_ns();
#pragma omp parallel
#pragma omp single
  pattern(tasks);
  if (name != NULL) printf("%s;%f\n", name, (cpu_ns() - start_ns) / tasks);
}

/* The argument is the depth of the recursion, whose tree has as many tasks as each other pattern. */
int main(int argc, char** argv) {
  const int tasks = (2 << (argc > 1 ? strtol(argv[1], NULL, 10) : 16)) - 2;
  measure(NULL, independent, 1000);
  measure("independent", independent, tasks);
  measure("three dependences", dependent, tasks);
  measure("recursive, taskwait", recursive, tasks);
  return 0;
}
