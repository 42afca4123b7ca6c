/* 2 ranks x 3 threads, 19 tasks per rank, in three parallel regions, each followed
 * by an 8 B Allreduce.
 *   1. 9 independent tasks of 5 ms, then taskwait (work 45 ms, span 5 ms).
 *   2. A diamond by depend clauses: A 5 ms, then B 10 ms and C 5 ms, then D 5 ms
 *      (work 25 ms, span 20 ms).
 *   3. 2 parents, each with 2 children of 5 ms, a taskwait and 2 ms of its own
 *      (work 24 ms, span 7 ms). */
#include "common.h"
int main(int argc, char** argv) {
  double x = 0, y;
  int a = 0, b = 0, c = 0;
  start(&argc, &argv, 2, MPI_THREAD_FUNNELED);
#pragma omp parallel num_threads(3)
  {
#pragma omp single
    {
      for (int i = 0; i < 9; i++) {
#pragma omp task
        sleep_ms(5);
      }
#pragma omp taskwait
    }
  }
  MPI_Allreduce(&x, &y, 1, MPI_DOUBLE, MPI_SUM, WORLD);
#pragma omp parallel num_threads(3)
  {
#pragma omp single
    {
#pragma omp task depend(out : a)
      {
        PHASE("A", sleep_ms(5));
      }
#pragma omp task depend(in : a) depend(out : b)
      {
        PHASE("B", sleep_ms(10));
      }
#pragma omp task depend(in : a) depend(out : c)
      {
        PHASE("C", sleep_ms(5));
      }
#pragma omp task depend(in : b, c)
      {
        PHASE("D", sleep_ms(5));
      }
    }
  }
  MPI_Allreduce(&x, &y, 1, MPI_DOUBLE, MPI_SUM, WORLD);
#pragma omp parallel num_threads(3)
  {
#pragma omp single
    for (int i = 0; i < 2; i++) {
#pragma omp task
      {
        for (int j = 0; j < 2; j++) {
#pragma omp task
          sleep_ms(5);
        }
#pragma omp taskwait
        sleep_ms(2);
      }
    }
  }
  MPI_Allreduce(&x, &y, 1, MPI_DOUBLE, MPI_SUM, WORLD);
  MPI_Finalize();
  return a + b + c;
}
