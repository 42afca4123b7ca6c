/* 2 ranks x 3 threads, 4 steps. Per step: a static parallel loop in which thread t
 * sleeps (t + 1) * 5 ms (so threads 0 and 1 wait 10 and 5 ms at the loop's barrier),
 * a critical section, then an 8192 B Sendrecv and an 8 B Allreduce outside the team. */
#include "common.h"
int main(int argc, char** argv) {
  static double a[1024], b[1024];
  double sum = 0, total;
  start(&argc, &argv, 2, MPI_THREAD_FUNNELED);
  for (int step = 0; step < 4; step++) {
#pragma omp parallel num_threads(3)
    {
#pragma omp for schedule(static, 1)
      for (int t = 0; t < 3; t++) sleep_ms((t + 1) * 5);
#pragma omp critical
      sum += 1;
    }
    MPI_Sendrecv(a, 1024, MPI_DOUBLE, 1 - rank, 0, b, 1024, MPI_DOUBLE, 1 - rank, 0, WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Allreduce(&sum, &total, 1, MPI_DOUBLE, MPI_SUM, WORLD);
  }
  MPI_Finalize();
}
