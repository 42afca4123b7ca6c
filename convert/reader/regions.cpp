#include "convert/reader/regions.hpp"

#include <utility>

namespace tracewind::convert {
namespace {

const char* kind_of(OTF2_Paradigm paradigm) {
  switch (paradigm) {
    case OTF2_PARADIGM_MPI:
      return "mpi";
    case OTF2_PARADIGM_USER:
      return "user";
    case OTF2_PARADIGM_COMPILER:
    case OTF2_PARADIGM_SAMPLING:
    case OTF2_PARADIGM_UNKNOWN:
    case OTF2_PARADIGM_NONE:
      return "function";
    default:
      return "runtime";
  }
}

}  // namespace

Region::Region(std::string name, OTF2_Paradigm paradigm, std::string file, uint32_t line)
    : name(std::move(name)),
      file(std::move(file)),
      line(line),
      is_mpi(paradigm == OTF2_PARADIGM_MPI),
      kind(kind_of(paradigm)) {
  if (is("MPI_Ssend") || is("MPI_Issend")) send_mode = SendMode::kSynchronous;
  if (is("MPI_Bsend") || is("MPI_Ibsend")) send_mode = SendMode::kBuffered;
}

}  // namespace tracewind::convert
