/* Phases, used well or, with the argument "unbalanced", badly. It is valid C and C++. */
#include <string.h>

#include "common.h"

static void balanced(void) {
  char name[] = "a \"quoted\" \\ phase";
  tracewind_phase_begin("step");
  tracewind_phase_begin(name);
  name[0] = 'b';
  MPI_Barrier(WORLD);
  tracewind_phase_end();
  PHASE(name, MPI_Barrier(WORLD));
  tracewind_phase_end();
}

static void unbalanced(void) {
  tracewind_phase_end();
  PHASE(NULL, MPI_Barrier(WORLD));
  PHASE("not UTF-8: \xff", MPI_Barrier(WORLD));
  for (int i = 0; i < 1000; i++) tracewind_phase_begin("never ended");
}

int main(int argc, char** argv) {
  PHASE("before init", sleep_ms(1));
  start(&argc, &argv, 0, 0);
  if (argc > 1 && strcmp(argv[1], "unbalanced") == 0)
    unbalanced();
  else
    balanced();
  MPI_Finalize();
  PHASE("after finalize", sleep_ms(1));
  return 0;
}
