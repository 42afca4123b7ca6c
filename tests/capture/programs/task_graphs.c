/* Known task graphs, without MPI: `task_graphs GRAPH [MS]`. Each task is a phase of its own name, and
 * computes for MS milliseconds of CPU time (default 0), times its weight.
 *   - chains: 3 independent chains of 4 tasks.
 *   - diamond: A, then B (weight 2) and C, then D.
 *   - cholesky: the tiled factorisation of 4 x 4 tiles, 20 tasks.
 *   - tree: a binary tree of 63 untied tasks. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <tracewind.h>

enum { kChains = 3, kLinks = 4, kTiles = 4, kLeaves = 32 };

static double unit_ms;

static double cpu_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return ((double)now.tv_sec * 1e3) + ((double)now.tv_nsec / 1e6);
}

static void work(int weight, const char* format, ...) {
  char name[32];
  va_list numbers;
  va_start(numbers, format);
  vsnprintf(name, sizeof name, format, numbers);
  va_end(numbers);
  tracewind_phase_begin(name);
  for (const double end_ms = cpu_ms() + (weight * unit_ms); cpu_ms() < end_ms;) {
  }
  tracewind_phase_end();
}

static void chains(void) {
  static char chain[kChains];
  for (int link = 0; link < kLinks; link++) {
    for (int i = 0; i < kChains; i++) {
#pragma omp task depend(inout : chain[i])
      work(1, "chain %d %d", i, link);
    }
  }
}

static void diamond(void) {
  static char a, b, c;
#pragma omp task depend(out : a)
  work(1, "A");
#pragma omp task depend(in : a) depend(out : b)
  work(2, "B");
#pragma omp task depend(in : a) depend(out : c)
  work(1, "C");
#pragma omp task depend(in : b, c)
  work(1, "D");
}

static void cholesky(void) {
  static char tile[kTiles][kTiles];
  for (int k = 0; k < kTiles; k++) {
#pragma omp task depend(inout : tile[k][k])
    work(1, "potrf %d", k);
    for (int i = k + 1; i < kTiles; i++) {
#pragma omp task depend(in : tile[k][k]) depend(inout : tile[i][k])
      work(1, "trsm %d %d", k, i);
    }
    for (int i = k + 1; i < kTiles; i++) {
#pragma omp task depend(in : tile[i][k]) depend(inout : tile[i][i])
      work(1, "syrk %d %d", k, i);
      for (int j = k + 1; j < i; j++) {
#pragma omp task depend(in : tile[i][k], tile[j][k]) depend(inout : tile[i][j])
        work(1, "gemm %d %d %d", k, i, j);
      }
    }
  }
}

/* Clang lets an untied task change threads at each construct in its own code. Only the leaves' parents wait:
 * libomp 19 may resume a parent on top of its waiting child, and hangs if the parent then waits too. */
static void subtree(int node) {
#pragma omp task untied
  {
    tracewind_phase_begin("subtree");
    if (node < kLeaves) {
      subtree(2 * node);
#pragma omp taskyield
      subtree((2 * node) + 1);
    }
    if (node < kLeaves && 2 * node >= kLeaves) {
#pragma omp taskwait
    }
    work(1, "node %d", node);
    tracewind_phase_end();
  }
}

int main(int argc, char** argv) {
  const char* graph = argc > 1 ? argv[1] : "";
  unit_ms = argc > 2 ? strtod(argv[2], NULL) : 0;
#pragma omp parallel
#pragma omp single
  {
    if (strcmp(graph, "chains") == 0) chains();
    if (strcmp(graph, "diamond") == 0) diamond();
    if (strcmp(graph, "cholesky") == 0) cholesky();
    if (strcmp(graph, "tree") == 0) subtree(1);
  }
  return 0;
}
