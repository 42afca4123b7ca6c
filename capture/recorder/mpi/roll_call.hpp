// Finds out, through the output folder, whether every rank has the recorder.
//
// The recorder's own collectives would otherwise wait for ever, or be taken for the program's.
#pragma once

namespace tracewind::recorder::mpi {

// Before MPI_Init. Returns false if the others cannot see that this process is there.
bool sign_roll();
// After MPI_Init, which all ranks have entered by then. All who signed get the same answer.
bool everyone_signed(int ranks);

}  // namespace tracewind::recorder::mpi
