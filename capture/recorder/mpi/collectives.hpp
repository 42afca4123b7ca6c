// The collectives, blocking or not. `kMeasure` is the collective's function from volumes.hpp.
#pragma once

#include <mpi.h>

#include <tuple>
#include <utility>

#include "capture/recorder/mpi/communicators.hpp"
#include "capture/recorder/mpi/requests.hpp"
#include "capture/recorder/mpi/volumes.hpp"
#include "capture/recorder/mpi/wrapper.hpp"

namespace tracewind::recorder::mpi {

void write_collective_end(Thread& thread, OTF2_CommRef over, const Volume& volume);
void start_collective(Thread& thread, const Request& request, const MPI_Request* variable);
void write_collective_completion(Thread& thread, const Request& request);

template <auto kMeasure, class... Arguments>
void collective(Thread& thread, Arguments... arguments) {
  if (const auto over = find_communicator(thread, argument<-1>(arguments...))) {
    thread.write<Record::CollectiveBegin>();
    write_collective_end(thread, over->id, kMeasure({*over, thread}, arguments...));
  }
}

template <auto kMeasure, class Arguments, std::size_t... kIndices>
Volume measure_leading(const volume::Scope& scope, const Arguments& arguments,
                       std::index_sequence<kIndices...>) {
  return kMeasure(scope, std::get<kIndices>(arguments)...);
}

// The arguments are those of the blocking form, and then the request.
template <auto kMeasure, class... Arguments>
void icollective(Thread& thread, Arguments... arguments) {
  if (const auto over = find_communicator(thread, argument<-2>(arguments...))) {
    const Volume volume = measure_leading<kMeasure>({*over, thread}, std::tuple(arguments...),
                                                    std::make_index_sequence<sizeof...(Arguments) - 1>());
    start_collective(thread, {Request::Collective, 0, over->id, OTF2_UNDEFINED_COMM, volume},
                     argument<-1>(arguments...));
  }
}

}  // namespace tracewind::recorder::mpi
