/* 4 ranks. To the next rank: 10 Sendrecv of 256 KiB. Takes the path of a file that all ranks can write.
 *
 * Over UCX's TCP, MPICH 4.0 hangs in MPI_Finalize if one rank has closed its connections while another was
 * still in MPI (pmodels/mpich#6596). So the ranks meet outside MPI, as MPI_Finalize frees MPI_COMM_SELF. */
#include <fcntl.h>
#include <unistd.h>

#include "common.h"
static char a[262144], b[262144];

static int meet(MPI_Comm comm, int key, void* path, void* state) {
  const int file = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
  if (file < 0 || write(file, ".", 1) != 1) return MPI_ERR_OTHER;
  while (lseek(file, 0, SEEK_END) < size) usleep(1000);
  close(file);
  return MPI_SUCCESS;
}

int main(int argc, char** argv) {
  start(&argc, &argv, 4, 0);
  int next = (rank + 1) % size, prev = (rank + size - 1) % size, key;
  for (int i = 0; i < 10; i++)
    MPI_Sendrecv(a, sizeof a, MPI_BYTE, next, 1, b, sizeof b, MPI_BYTE, prev, 1, WORLD, MPI_STATUS_IGNORE);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, meet, &key, NULL);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, argv[1]);
  MPI_Finalize();
}
