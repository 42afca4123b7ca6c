#include "convert/reader/events.hpp"

#include <algorithm>
#include <memory>
#include <vector>

#include "convert/reader/location_reader.hpp"
#include "convert/reader/record_types.hpp"

// Old archives hold record types that OTF2 has since deprecated.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace tracewind::convert {
namespace {

using Callbacks = std::unique_ptr<OTF2_EvtReaderCallbacks, decltype(&OTF2_EvtReaderCallbacks_Delete)>;

Callbacks new_callbacks() { return {OTF2_EvtReaderCallbacks_New(), OTF2_EvtReaderCallbacks_Delete}; }

template <class... Fields>
OTF2_CallbackCode keep_earliest(OTF2_LocationRef, OTF2_TimeStamp ticks, uint64_t, void* receiver,
                                OTF2_AttributeList*, Fields...) {
  auto& earliest = *static_cast<OTF2_TimeStamp*>(receiver);
  earliest = std::min(earliest, ticks);
  return OTF2_CALLBACK_SUCCESS;
}

template <class Action>
OTF2_CallbackCode deliver(void* receiver, OTF2_TimeStamp ticks, OTF2_AttributeList* attributes,
                          Action action) {
  auto& reader = *static_cast<LocationReader*>(receiver);
  try {
    reader.advance(ticks, attributes);
    action(reader);
    return OTF2_CALLBACK_SUCCESS;
  } catch (...) {
    reader.failure = std::current_exception();
    return OTF2_CALLBACK_INTERRUPT;
  }
}

template <auto kHandler, class... Fields>
OTF2_CallbackCode handle(OTF2_LocationRef, OTF2_TimeStamp ticks, uint64_t, void* receiver,
                         OTF2_AttributeList* attributes, Fields... fields) {
  return deliver(receiver, ticks, attributes, [&](LocationReader& reader) { (reader.*kHandler)(fields...); });
}

Callbacks first_event_callbacks() {
  Callbacks callbacks = new_callbacks();
#define KEEP_EARLIEST(Record) OTF2_EvtReaderCallbacks_Set##Record##Callback(callbacks.get(), keep_earliest);
  TRACEWIND_FOR_EACH_RECORD_TYPE(KEEP_EARLIEST)
#undef KEEP_EARLIEST
  return callbacks;
}

Callbacks skipping_callbacks() {
  Callbacks callbacks = new_callbacks();
#define SKIP(Record)                                                                                       \
  OTF2_EvtReaderCallbacks_Set##Record##Callback(                                                           \
      callbacks.get(), [](auto, auto ticks, auto, auto receiver, auto attributes, auto...) {               \
        return deliver(receiver, ticks, attributes, [](LocationReader& reader) { reader.skip(#Record); }); \
      });
  TRACEWIND_FOR_EACH_RECORD_TYPE(SKIP)
#undef SKIP
  return callbacks;
}

Callbacks event_callbacks() {
  using Reader = LocationReader;
  Callbacks owner = skipping_callbacks();
  OTF2_EvtReaderCallbacks* all = owner.get();
  OTF2_EvtReaderCallbacks_SetEnterCallback(all, handle<&Reader::enter>);
  OTF2_EvtReaderCallbacks_SetLeaveCallback(all, handle<&Reader::leave>);
  OTF2_EvtReaderCallbacks_SetMpiSendCallback(all, handle<&Reader::send>);
  OTF2_EvtReaderCallbacks_SetMpiIsendCallback(all, handle<&Reader::start_send>);
  OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback(all, handle<&Reader::complete_send>);
  OTF2_EvtReaderCallbacks_SetMpiRecvCallback(all, handle<&Reader::receive>);
  OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(all, handle<&Reader::start_receive>);
  OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(all, handle<&Reader::complete_receive>);
  OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback(all, handle<&Reader::cancel>);
  OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(all, handle<&Reader::collective>);
  OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveRequestCallback(all, handle<&Reader::start_collective>);
  OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback(all, handle<&Reader::complete_collective>);
  OTF2_EvtReaderCallbacks_SetParameterUnsignedIntCallback(all, handle<&Reader::parameter>);
  OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback(all, handle<&Reader::switch_recording>);
  return owner;
}

void read_location(Archive& archive, Conversion& conversion, const Location& location,
                   const Callbacks& callbacks) {
  LocationReader reader(conversion, location);
  conversion.events += archive.read_events(location.id, callbacks.get(), &reader);
  try {
    if (reader.failure) std::rethrow_exception(reader.failure);
  } catch (const DamagedArchive& fault) {
    throw DamagedArchive(archive.event_file(location.id).string() + " " + fault.what());
  }
  reader.finish();
}

}  // namespace

void read_events(Archive& archive, Conversion& conversion) {
  std::vector<Location> locations;
  for (const Location& location : conversion.definitions.locations) {
    if (location.declared_events > 0 || archive.has_event_file(location.id)) locations.push_back(location);
  }
  // Times count from the run's first event, which may be on any location.
  const Callbacks first_event = first_event_callbacks();
  for (const Location& location : locations) {
    archive.prepare(location.id);
    archive.read_events(location.id, first_event.get(), &conversion.first_ticks, 1);
  }
  const Callbacks callbacks = event_callbacks();
  for (auto location = locations.begin(); location != locations.end(); ++location) {
    read_location(archive, conversion, *location, callbacks);
    if (location + 1 == locations.end() || location[1].rank != location->rank) {
      conversion.for_each_kind([](auto& operations) { operations.end_rank(); });
    }
  }
  conversion.tables.flush();
}

}  // namespace tracewind::convert
