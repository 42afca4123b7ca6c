// Sizes of MPI buffers and messages, in bytes of data, without padding.
#pragma once

#include <mpi.h>

#include <cstdint>

namespace tracewind::recorder::mpi {

inline std::uint64_t bytes_of(std::int64_t count, MPI_Datatype type) {
  if (count == 0) return 0;  // the type of an empty buffer need not be valid
  MPI_Count size = 0;
  PMPI_Type_size_x(type, &size);
  return count * size;
}

// Counted as bytes, a message that partly fills a derived type has its true length too.
inline std::uint64_t received_bytes(const MPI_Status& status) {
  MPI_Count bytes = 0;
  PMPI_Get_elements_x(&status, MPI_BYTE, &bytes);
  return bytes;
}

}  // namespace tracewind::recorder::mpi
