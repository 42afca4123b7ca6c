// Barriers from functions with every kind of name. `exported` comes just before `hidden` in the file, so once
// the program is stripped it is the nearest symbol, and the wrong one.
#include <mpi.h>

#include <string>

extern "C" void exported() { MPI_Barrier(MPI_COMM_WORLD); }

static void hidden() { MPI_Barrier(MPI_COMM_WORLD); }

namespace solver {

template <class Value>
struct Grid {
  std::string exchange(const Value&, int) const {
    MPI_Barrier(MPI_COMM_WORLD);
    return {};
  }
};

}  // namespace solver

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  exported();
  hidden();
  solver::Grid<double>().exchange(1, 2);
  MPI_Finalize();
}
