/* About a million tasks. `grid`: rows of 100, each task after two of the row before. `tree`: each task makes
 * two more, and waits for them. */
#include <string.h>

enum { kWidth = 100, kRows = 10000, kLevels = 19 };
static double cells[2][kWidth];

static void work(double* cell) {
  for (int i = 0; i < 200; i++) *(volatile double*)cell += i;
}

static void grid(void) {
  for (int row = 0; row < kRows; row++) {
    double *above = cells[row % 2], *own = cells[1 - row % 2];
    for (int i = 0; i < kWidth; i++) {
#pragma omp task depend(in : above[i], above[(i + 1) % kWidth]) depend(out : own[i])
      work(&own[i]);
    }
  }
}

static void tree(int levels) {
  double cell = 0;
  work(&cell);
  if (levels == 0) return;
  for (int half = 0; half < 2; half++) {
#pragma omp task
    tree(levels - 1);
  }
#pragma omp taskwait
}

int main(int argc, char** argv) {
#pragma omp parallel
#pragma omp single
  argc > 1 && strcmp(argv[1], "tree") == 0 ? tree(kLevels) : grid();
}
