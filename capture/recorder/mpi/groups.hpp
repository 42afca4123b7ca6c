// The members of MPI groups, as the journal has them.
#pragma once

#include <mpi.h>
#include <otf2/otf2.h>

#include <optional>
#include <string>

namespace tracewind::recorder::mpi {

// World ranks as a JSON list of [first, step, count], which keeps the usual groups short on any number of
// ranks. Nothing if a member belongs to another job.
std::optional<std::string> describe_members(MPI_Group group);

// Journals the group, unless one with the same members is there already.
OTF2_GroupRef define_group(MPI_Group group);

}  // namespace tracewind::recorder::mpi
