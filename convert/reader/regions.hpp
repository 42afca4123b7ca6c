#pragma once

#include <otf2/otf2.h>

#include <cstdint>
#include <string>

#include "convert/reader/openmp/construct.hpp"

namespace tracewind::convert {

// As the attribute tracewind::send_mode numbers them.
enum class SendMode : int8_t { kStandard, kSynchronous, kBuffered };

// A region, and what its name says of an MPI call where the records in it do not.
struct Region {
  Region(std::string name, OTF2_Paradigm paradigm, std::string file = "", uint32_t line = 0);

  bool is(const char* call) const { return is_mpi && name == call; }
  bool starts_with(const char* prefix) const { return is_mpi && name.rfind(prefix, 0) == 0; }

  std::string name;
  std::string file;
  uint32_t line;
  bool is_mpi;
  const char* kind;  // user, function, mpi or runtime

  bool is_init = is("MPI_Init") || is("MPI_Init_thread");
  bool is_finalize = is("MPI_Finalize");
  bool is_nonblocking = starts_with("MPI_I");
  bool is_flush = starts_with("MPI_Win_flush");
  bool is_matched_receive = is("MPI_Mrecv") || is("MPI_Imrecv");
  bool is_probe = is("MPI_Probe") || is("MPI_Iprobe") || is("MPI_Mprobe") || is("MPI_Improbe");
  bool is_poll = (is_probe && is_nonblocking) || starts_with("MPI_Test") || is("MPI_Win_test") ||
                 is("MPI_Win_sync") || is("MPI_Request_get_status") || is("MPI_Parrived");
  SendMode send_mode = SendMode::kStandard;

  OTF2_RegionRef id = OTF2_UNDEFINED_REGION;
  Construct construct = Construct::kOther;
};

// Stands in as the call of an MPI record that has none around it.
constexpr OTF2_RegionRef kUnnamedCall = OTF2_UNDEFINED_REGION - 1;

// These give a span to what OpenMP's records leave without one.
constexpr OTF2_RegionRef kForkRegion = OTF2_UNDEFINED_REGION - 2;
constexpr OTF2_RegionRef kCreationRegion = OTF2_UNDEFINED_REGION - 3;
constexpr OTF2_RegionRef kAcquisitionRegion = OTF2_UNDEFINED_REGION - 4;
constexpr OTF2_RegionRef kReleaseRegion = OTF2_UNDEFINED_REGION - 5;
constexpr OTF2_RegionRef kTaskgroupPauseRegion = OTF2_UNDEFINED_REGION - 6;
constexpr OTF2_RegionRef kTaskgroupEndRegion = OTF2_UNDEFINED_REGION - 7;

}  // namespace tracewind::convert
