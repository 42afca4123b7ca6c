/* Jacobi sweeps over a periodic plate, of which each rank holds a band of rows. Macros plant changes for a
 * gate:
 *
 *   EXTRA_ALLREDUCE   each step also finds the largest residual
 *   HALO_PADDING=N    each halo carries N more cells
 *   SENDRECV          the exchange blocks
 *   EARLY_WAIT        the exchange is waited for before the sweep that it overlapped
 *   EXTRA_ROWS=N      each step sweeps N of its 100 rows again */
#include <math.h>
#include <mpi.h>
#include <stdlib.h>

#ifndef HALO_PADDING
#define HALO_PADDING 0
#endif
#ifndef EXTRA_ROWS
#define EXTRA_ROWS 0
#endif

enum { kRows = 100, kWidth = 2000, kHalo = kWidth + HALO_PADDING, kPitch = 2200, kSteps = 100 };

typedef double Row[kPitch];

static int up, down;

/* Not inlined, so that it is the same code under each macro. */
__attribute__((noinline)) static double sweep(Row* next, Row* cells, int first, int end) {
  double residual = 0;
  for (int row = first; row < end; ++row) {
    for (int x = 1; x < kWidth - 1; ++x) {
      next[row][x] = 0.25 * (cells[row][x - 1] + cells[row][x + 1] + cells[row - 1][x] + cells[row + 1][x]);
      residual += fabs(next[row][x] - cells[row][x]);
    }
  }
  return residual;
}

static double sweep_inside(Row* next, Row* cells) {
  for (int again = 0; again < EXTRA_ROWS; ++again) {
    const int row = 2 + again % (kRows - 2);
    next[row][0] = 1e-300 * sweep(next, cells, row, row + 1);
  }
  return sweep(next, cells, 2, kRows);
}

__attribute__((noinline)) double relax(Row* next, Row* cells) {
#ifdef SENDRECV
  MPI_Sendrecv(cells[kRows], kHalo, MPI_DOUBLE, down, 0, cells[0], kHalo, MPI_DOUBLE, up, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  MPI_Sendrecv(cells[1], kHalo, MPI_DOUBLE, up, 1, cells[kRows + 1], kHalo, MPI_DOUBLE, down, 1,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  const double inside = sweep_inside(next, cells);
#else
  MPI_Request requests[4];
  MPI_Irecv(cells[0], kHalo, MPI_DOUBLE, up, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Irecv(cells[kRows + 1], kHalo, MPI_DOUBLE, down, 1, MPI_COMM_WORLD, &requests[1]);
  MPI_Isend(cells[kRows], kHalo, MPI_DOUBLE, down, 0, MPI_COMM_WORLD, &requests[2]);
  MPI_Isend(cells[1], kHalo, MPI_DOUBLE, up, 1, MPI_COMM_WORLD, &requests[3]);
#ifdef EARLY_WAIT
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
  const double inside = sweep_inside(next, cells);
#else
  const double inside = sweep_inside(next, cells);
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
#endif
#endif
  return inside + sweep(next, cells, 1, 2) + sweep(next, cells, kRows, kRows + 1);
}

__attribute__((noinline)) double converge(double own) {
  double all = 0;
  MPI_Allreduce(&own, &all, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
#ifdef EXTRA_ALLREDUCE
  MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
#endif
  return all;
}

int main(int argc, char** argv) {
  Row* plates = calloc((size_t)2 * (kRows + 2), sizeof(Row));
  for (int row = 0; row < 2 * (kRows + 2); ++row) {
    for (int x = 0; x < kWidth; ++x) plates[row][x] = (row + x) % 7;
  }
  int rank = 0;
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  up = (rank + ranks - 1) % ranks;
  down = (rank + 1) % ranks;
  Row* sides[2] = {plates, plates + kRows + 2};
  const double first = converge(relax(sides[1], sides[0]));
  double last = first;
  for (int step = 1; step < kSteps; ++step) last = converge(relax(sides[1 - step % 2], sides[step % 2]));
  MPI_Finalize();
  free(plates);
  return last < first ? EXIT_SUCCESS : EXIT_FAILURE;
}
