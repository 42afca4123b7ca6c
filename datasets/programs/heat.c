/* Heat spreads over a periodic square plate, of which each rank holds a band of rows.
 *
 * A step exchanges halos while it updates the inner rows, transposes the plate as a spectral code would, and
 * sums the heat. The program fails unless the heat is conserved. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <tracewind.h>

enum { kRows = 64, kSteps = 20 };

typedef struct {
  int rank, ranks, width;
  double* cells; /* kRows rows, between two rows of halo */
  double* next;
  double* sent;
  double* received;
} Band;

static double* row_of(const Band* band, double* cells, int row) {
  return cells + (ptrdiff_t)row * band->width;
}

static void diffuse_row(const Band* band, int row) {
  const int width = band->width;
  const double* here = row_of(band, band->cells, row);
  double* next = row_of(band, band->next, row);
  for (int x = 0; x < width; ++x) {
    const double sides = here[x == 0 ? width - 1 : x - 1] + here[x == width - 1 ? 0 : x + 1];
    next[x] = 0.2 * (here[x] + sides + here[x - width] + here[x + width]);
  }
}

static void diffuse(const Band* band) {
  const int up = (band->rank + band->ranks - 1) % band->ranks;
  const int down = (band->rank + 1) % band->ranks;
  const int width = band->width;
  MPI_Request requests[4];
  MPI_Irecv(row_of(band, band->cells, 0), width, MPI_DOUBLE, up, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Irecv(row_of(band, band->cells, kRows + 1), width, MPI_DOUBLE, down, 1, MPI_COMM_WORLD, &requests[1]);
  MPI_Isend(row_of(band, band->cells, kRows), width, MPI_DOUBLE, down, 0, MPI_COMM_WORLD, &requests[2]);
  MPI_Isend(row_of(band, band->cells, 1), width, MPI_DOUBLE, up, 1, MPI_COMM_WORLD, &requests[3]);
  for (int row = 2; row < kRows; ++row) diffuse_row(band, row);
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
  diffuse_row(band, 1);
  diffuse_row(band, kRows);
}

/* From `next` into `cells`. Each rank gets a square block from each other. */
static void transpose(const Band* band) {
  double* packed = band->sent;
  for (int x = 0; x < band->width; ++x) {
    for (int row = 1; row <= kRows; ++row) *packed++ = row_of(band, band->next, row)[x];
  }
  MPI_Alltoall(band->sent, kRows * kRows, MPI_DOUBLE, band->received, kRows * kRows, MPI_DOUBLE,
               MPI_COMM_WORLD);
  packed = band->received;
  for (int first = 0; first < band->width; first += kRows) {
    for (int row = 1; row <= kRows; ++row) {
      for (int x = first; x < first + kRows; ++x) row_of(band, band->cells, row)[x] = *packed++;
    }
  }
}

static double total_heat(const Band* band) {
  double own = 0;
  double total = 0;
  for (int cell = 0; cell < kRows * band->width; ++cell) own += row_of(band, band->cells, 1)[cell];
  MPI_Allreduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return total;
}

int main(int argc, char** argv) {
  Band band;
  MPI_Init(&argc, &argv);
  tracewind_phase_begin("start");
  MPI_Comm_rank(MPI_COMM_WORLD, &band.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &band.ranks);
  band.width = kRows * band.ranks;
  const size_t cells = (size_t)(kRows + 2) * band.width;
  double* memory = malloc(4 * cells * sizeof(double));
  for (size_t cell = 0; cell < 4 * cells; ++cell) memory[cell] = (double)((cell + band.rank) % 7);
  band.cells = memory;
  band.next = memory + cells;
  band.sent = memory + 2 * cells;
  band.received = memory + 3 * cells;
  const double heat_at_start = total_heat(&band);
  tracewind_phase_end();

  double drift = 0;
  for (int step = 0; step < kSteps; ++step) {
    tracewind_phase_begin("diffuse");
    diffuse(&band);
    tracewind_phase_end();
    tracewind_phase_begin("transpose");
    transpose(&band);
    tracewind_phase_end();
    tracewind_phase_begin("sum");
    drift = fmax(drift, fabs(total_heat(&band) / heat_at_start - 1));
    tracewind_phase_end();
  }

  const int is_conserved = drift < 1e-9;
  if (!is_conserved && band.rank == 0) fprintf(stderr, "The heat drifted by %g.\n", drift);
  MPI_Finalize();
  free(memory);
  return is_conserved ? EXIT_SUCCESS : EXIT_FAILURE;
}
