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
#ifdef OPEN_MPI
  return status._ucount;  // part of its ABI, and cheaper than asking
#else
  MPI_Count bytes = 0;
  PMPI_Get_elements_x(&status, MPI_BYTE, &bytes);
  return bytes;
#endif
}

// An array of counts, in the ordinary form of a call or in its large-count form.
class Counts {
 public:
  Counts(const int* counts) : ordinary_(counts) {}
  Counts(const MPI_Count* counts) : large_(counts) {}

  MPI_Count operator[](int index) const { return ordinary_ != nullptr ? ordinary_[index] : large_[index]; }

 private:
  const int* ordinary_ = nullptr;
  const MPI_Count* large_ = nullptr;
};

// A receive whose buffer was too short has failed, but has taken its message all the same.
inline bool took_message(int result) {
  int error_class = result;
  if (result != MPI_SUCCESS) PMPI_Error_class(result, &error_class);
  return error_class == MPI_SUCCESS || error_class == MPI_ERR_TRUNCATE;
}

}  // namespace tracewind::recorder::mpi
