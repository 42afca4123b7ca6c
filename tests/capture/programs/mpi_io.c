/* 2 ranks. Each writes 4096 B collectively, reads them back with a nonblocking
 * call, and ends with a barrier. The file is deleted on close. */
#include "common.h"

int main(int argc, char** argv) {
  static char buf[4096];
  MPI_File f;
  MPI_Request r;
  start(&argc, &argv, 2, 0);
  MPI_File_open(WORLD, "mpi_io.tmp", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                MPI_INFO_NULL, &f);
  MPI_File_write_at_all(f, rank * 4096L, buf, 4096, MPI_BYTE, MPI_STATUS_IGNORE);
  MPI_File_iread_at(f, rank * 4096L, buf, 4096, MPI_BYTE, &r);
  MPI_Wait(&r, MPI_STATUS_IGNORE);
  MPI_File_close(&f);
  MPI_Barrier(WORLD);
  MPI_Finalize();
}
