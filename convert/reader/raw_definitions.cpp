#include "convert/reader/raw_definitions.hpp"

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
                            OTF2_StringRef, OTF2_RegionRole, OTF2_Paradigm paradigm, OTF2_RegionFlag,
                            OTF2_StringRef file, uint32_t line, uint32_t) {
  raw(receiver).regions[self] = {name, file, paradigm, line};
  return OTF2_CALLBACK_SUCCESS;
}

OTF2_CallbackCode on_location(void* receiver, OTF2_LocationRef self, OTF2_StringRef name,
                              OTF2_LocationType type, uint64_t events, OTF2_LocationGroupRef group) {
  raw(receiver).locations[self] = {name, type, group, events};
  return OTF2_CALLBACK_SUCCESS;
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
  raw(receiver).communicators[self] = group;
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
  OTF2_GlobalDefReaderCallbacks_SetAttributeCallback(callbacks, on_attribute);
  OTF2_GlobalDefReaderCallbacks_SetParameterCallback(callbacks, on_parameter);
  archive.read_definitions(callbacks, this);
}

std::string RawDefinitions::text(OTF2_StringRef string) const {
  const auto found = strings.find(string);
  return found == strings.end() ? "" : found->second;
}

}  // namespace tracewind::convert
