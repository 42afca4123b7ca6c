/* 2 ranks; rank 0 sends. Tag 1: a strided column, 800 B of data over a much larger
 * extent. Tag 2: 10 padded structs, 12 B of data in 16 B each = 120 B. Tag 3: 400 B
 * packed. Tags 4 (Recv) and 5 (Irecv): 15 doubles = 120 B into a type of 10 doubles,
 * so the last element is partly filled. Then a Bcast of the column (800 B). */
#include "common.h"
static double m[100][100];

int main(int argc, char** argv) {
  MPI_Datatype column, pair, ten;
  MPI_Request r;
  char packed[1000];
  int pos = 0;
  start(&argc, &argv, 2, 0);
  MPI_Type_vector(100, 1, 100, MPI_DOUBLE, &column);
  MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8}, (MPI_Datatype[]){MPI_INT, MPI_DOUBLE}, &pair);
  MPI_Type_contiguous(10, MPI_DOUBLE, &ten);
  MPI_Type_commit(&column);
  MPI_Type_commit(&pair);
  MPI_Type_commit(&ten);
  if (rank == 0) {
    MPI_Send(m, 1, column, 1, 1, WORLD);
    MPI_Send(m, 10, pair, 1, 2, WORLD);
    MPI_Pack(m, 50, MPI_DOUBLE, packed, sizeof packed, &pos, WORLD);
    MPI_Send(packed, pos, MPI_PACKED, 1, 3, WORLD);
    MPI_Send(m, 15, MPI_DOUBLE, 1, 4, WORLD);
    MPI_Send(m, 15, MPI_DOUBLE, 1, 5, WORLD);
  } else {
    MPI_Recv(m, 100, MPI_DOUBLE, 0, 1, WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(m, 10, pair, 0, 2, WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(packed, sizeof packed, MPI_PACKED, 0, 3, WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(m, 2, ten, 0, 4, WORLD, MPI_STATUS_IGNORE);
    MPI_Irecv(m, 2, ten, 0, 5, WORLD, &r);
    MPI_Wait(&r, MPI_STATUS_IGNORE);
  }
  MPI_Bcast(m, 1, column, 0, WORLD);
  MPI_Finalize();
}
