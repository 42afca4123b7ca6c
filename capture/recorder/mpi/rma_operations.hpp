// One-sided operations. Each function also serves the form of its call that gives a request.
#pragma once

#include <mpi.h>

#include "capture/recorder/mpi/wrapper.hpp"

namespace tracewind::recorder::mpi {

void put(Thread& thread, const void*, MPI_Count count, MPI_Datatype type, int target, MPI_Aint, MPI_Count,
         MPI_Datatype, MPI_Win handle, const MPI_Request* request = nullptr);
void get(Thread& thread, void*, MPI_Count count, MPI_Datatype type, int target, MPI_Aint, MPI_Count,
         MPI_Datatype, MPI_Win handle, const MPI_Request* request = nullptr);
void accumulate(Thread& thread, const void*, MPI_Count count, MPI_Datatype type, int target, MPI_Aint offset,
                MPI_Count, MPI_Datatype, MPI_Op, MPI_Win handle, const MPI_Request* request = nullptr);
void get_accumulate(Thread& thread, const void*, MPI_Count count, MPI_Datatype type, void*,
                    MPI_Count result_count, MPI_Datatype result_type, int target, MPI_Aint offset, MPI_Count,
                    MPI_Datatype, MPI_Op operation, MPI_Win handle, const MPI_Request* request = nullptr);
void fetch_and_op(Thread& thread, const void* origin, void* result, MPI_Datatype type, int target,
                  MPI_Aint offset, MPI_Op operation, MPI_Win handle);
void compare_and_swap(Thread& thread, const void*, const void*, void*, MPI_Datatype type, int target,
                      MPI_Aint offset, MPI_Win handle);

}  // namespace tracewind::recorder::mpi
