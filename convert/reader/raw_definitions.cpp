#include "convert/reader/raw_definitions.hpp"

#include <cmath>
#include <memory>

namespace tracewind::convert {
namespace {

RawDefinitions& raw(void* receiver) { return *static_cast<RawDefinitions*>(receiver); }

OTF2_CallbackCode on_clock(void* receiver, uint64_t ticks_per_second, uint64_t, uint64_t, uint64_t) {
  raw(receiver).ticks_per_second = ticks_per_second;
  return OTF2_CALLBACK_SUCCESS;
}

OTF2_CallbackCode on_string(void* receiver, OTF2_StringRef self, const char* text) {
  raw(receiver).strings[self] = text;
  return OTF2_CALLBACK_SUCCESS;
}

OTF2_CallbackCode on_region(void* receiver, OTF2_RegionRef self, OTF2_StringRef name, OTF2_StringRef,
                            OTF2_StringRef, OTF2_RegionRole role, OTF2_Paradigm paradigm, OTF2_RegionFlag,
                            OTF2_StringRef file, uint32_t line, uint32_t) {
  raw(receiver).regions[self] = {name, file, paradigm, line, role};
  return OTF2_CALLBACK_SUCCESS;
}

OTF2_CallbackCode on_location(void* receiver, OTF2_LocationRef self, OTF2_StringRef name,
                              OTF2_LocationType type, uint64_t events, OTF2_LocationGroupRef group) {
  raw(receiver).locations[self] = {name, type, group, events};
  return raw(receiver).locations.size() > kLocationLimit.most ? OTF2_CALLBACK_INTERRUPT
                                                              : OTF2_CALLBACK_SUCCESS;
}

OTF2_CallbackCode on_location_group(void* receiver, OTF2_LocationGroupRef self, OTF2_StringRef,
                                    OTF2_LocationGroupType type, OTF2_SystemTreeNodeRef node,
                                    OTF2_LocationGroupRef creator) {
  raw(receiver).location_groups[self] = {type, node, creator};
  return OTF2_CALLBACK_SUCCESS;
}

OTF2_CallbackCode on_node(void* receiver, OTF2_SystemTreeNodeRef self, OTF2_StringRef name, OTF2_StringRef,
                          OTF2_SystemTreeNodeRef) {
  raw(receiver).node_names[self] = name;
  return OTF2_CALLBACK_SUCCESS;
}

OTF2_CallbackCode on_group(void* receiver, OTF2_GroupRef self, OTF2_StringRef, OTF2_GroupType type,
                           OTF2_Paradigm paradigm, OTF2_GroupFlag flags, uint32_t size,
                           const uint64_t* members) {
  // The list of MPI's locations is kept apart, because EZTrace gives its id to the world's group too.
  if (type != OTF2_GROUP_TYPE_COMM_LOCATIONS) {
    raw(receiver).groups[self] = {type, paradigm, flags, {members, members + size}};
  } else if (paradigm == OTF2_PARADIGM_MPI) {
    raw(receiver).mpi_locations.assign(members, members + size);
  }
  return OTF2_CALLBACK_SUCCESS;
}

OTF2_CallbackCode on_communicator(void* receiver, OTF2_CommRef self, OTF2_StringRef, OTF2_GroupRef group,
                                  OTF2_CommRef, OTF2_CommFlag) {
  raw(receiver).communicators[self] = {group, OTF2_UNDEFINED_GROUP};
  return OTF2_CALLBACK_SUCCESS;
}

OTF2_CallbackCode on_intercommunicator(void* receiver, OTF2_CommRef self, OTF2_StringRef, OTF2_GroupRef first,
                                       OTF2_GroupRef second, OTF2_CommRef, OTF2_CommFlag) {
  raw(receiver).communicators[self] = {first, second};
  return OTF2_CALLBACK_SUCCESS;
}

OTF2_CallbackCode on_window(void* receiver, OTF2_RmaWinRef self, OTF2_StringRef, OTF2_CommRef comm,
                            OTF2_RmaWinFlag) {
  raw(receiver).windows[self] = comm;
  return OTF2_CALLBACK_SUCCESS;
}

OTF2_CallbackCode on_calling_context(void* receiver, OTF2_CallingContextRef self, OTF2_RegionRef region,
                                     OTF2_SourceCodeLocationRef, OTF2_CallingContextRef parent) {
  raw(receiver).calling_contexts[self] = {region, parent};
  return OTF2_CALLBACK_SUCCESS;
}

OTF2_CallbackCode on_metric_member(void* receiver, OTF2_MetricMemberRef self, OTF2_StringRef name,
                                   OTF2_StringRef, OTF2_MetricType, OTF2_MetricMode mode, OTF2_Type,
                                   OTF2_Base base, int64_t exponent, OTF2_StringRef unit) {
  const double scale = std::pow(base == OTF2_BASE_BINARY ? 2.0 : 10.0, static_cast<double>(exponent));
  raw(receiver).metric_members[self] = {name, unit, mode == OTF2_METRIC_ACCUMULATED_START, scale};
  return OTF2_CALLBACK_SUCCESS;
}

OTF2_CallbackCode on_metric_class(void* receiver, OTF2_MetricRef self, uint8_t size,
                                  const OTF2_MetricMemberRef* members, OTF2_MetricOccurrence,
                                  OTF2_RecorderKind) {
  raw(receiver).metric_classes[self].assign(members, members + size);
  return OTF2_CALLBACK_SUCCESS;
}

OTF2_CallbackCode on_metric_instance(void* receiver, OTF2_MetricRef self, OTF2_MetricRef metric_class,
                                     OTF2_LocationRef, OTF2_MetricScope, uint64_t) {
  raw(receiver).metric_instances[self] = metric_class;
  return OTF2_CALLBACK_SUCCESS;
}

OTF2_CallbackCode on_attribute(void* receiver, OTF2_AttributeRef self, OTF2_StringRef name, OTF2_StringRef,
                               OTF2_Type) {
  raw(receiver).attributes[self] = name;
  return OTF2_CALLBACK_SUCCESS;
}

OTF2_CallbackCode on_parameter(void* receiver, OTF2_ParameterRef self, OTF2_StringRef name,
                               OTF2_ParameterType) {
  raw(receiver).parameters[self] = name;
  return OTF2_CALLBACK_SUCCESS;
}

}  // namespace

RawDefinitions::RawDefinitions(Archive& archive) {
  const std::unique_ptr<OTF2_GlobalDefReaderCallbacks, decltype(&OTF2_GlobalDefReaderCallbacks_Delete)> owner(
      OTF2_GlobalDefReaderCallbacks_New(), OTF2_GlobalDefReaderCallbacks_Delete);
  OTF2_GlobalDefReaderCallbacks* callbacks = owner.get();
  OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(callbacks, on_clock);
  OTF2_GlobalDefReaderCallbacks_SetStringCallback(callbacks, on_string);
  OTF2_GlobalDefReaderCallbacks_SetRegionCallback(callbacks, on_region);
  OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, on_location);
  OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(callbacks, on_location_group);
  OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback(callbacks, on_node);
  OTF2_GlobalDefReaderCallbacks_SetGroupCallback(callbacks, on_group);
  OTF2_GlobalDefReaderCallbacks_SetCommCallback(callbacks, on_communicator);
  OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(callbacks, on_intercommunicator);
  OTF2_GlobalDefReaderCallbacks_SetRmaWinCallback(callbacks, on_window);
  OTF2_GlobalDefReaderCallbacks_SetCallingContextCallback(callbacks, on_calling_context);
  OTF2_GlobalDefReaderCallbacks_SetMetricMemberCallback(callbacks, on_metric_member);
  OTF2_GlobalDefReaderCallbacks_SetMetricClassCallback(callbacks, on_metric_class);
  OTF2_GlobalDefReaderCallbacks_SetMetricInstanceCallback(callbacks, on_metric_instance);
  OTF2_GlobalDefReaderCallbacks_SetAttributeCallback(callbacks, on_attribute);
  OTF2_GlobalDefReaderCallbacks_SetParameterCallback(callbacks, on_parameter);
  archive.read_definitions(callbacks, this);
  kLocationLimit.check(locations.size());
}

std::string RawDefinitions::text(OTF2_StringRef string) const {
  const auto found = strings.find(string);
  if (found == strings.end()) return "";
  kNameLimit.check(found->second.size());
  return found->second;
}

}  // namespace tracewind::convert
