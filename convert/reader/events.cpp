#include "convert/reader/events.hpp"

#include <algorithm>
#include <filesystem>
#include <vector>

#include "convert/reader/callbacks.hpp"

namespace tracewind::convert {
namespace {

struct Source {
  const Location* location;
  uint64_t events;
};

// Not all producers write local definitions. Where one does, a location without them would be misread.
bool has_local_definitions(const Archive& archive, const Definitions& definitions) {
  return archive.creator().rfind("Score-P", 0) == 0 ||
         std::any_of(definitions.locations.begin(), definitions.locations.end(), [&](const Location& each) {
           return std::filesystem::exists(archive.definition_file(each.id));
         });
}

// Salvages what it can, and notes what was lost.
uint64_t count_salvageable_events(Archive& archive, Conversion& conversion, OTF2_LocationRef location) {
  const uint64_t sound = archive.count_sound_events(location);
  try {
    if (sound != archive.count_events(location)) {
      throw DamagedArchive(archive.event_file(location).string() + " is damaged");
    }
  } catch (const DamagedArchive& fault) {
    conversion.salvaged_files.emplace_back(fault.what());
  }
  return sound;
}

// Checks all files before any is converted, so that a bad one is refused at once.
std::vector<Source> find_sources(Archive& archive, Conversion& conversion, bool salvage) {
  const bool needs_local_definitions = has_local_definitions(archive, conversion.definitions);
  const Callbacks earliest_time = earliest_time_callbacks();
  std::vector<Source> sources;
  for (const Location& location : conversion.definitions.locations) {
    const bool has_file = std::filesystem::exists(archive.event_file(location.id));
    if (!has_file && location.declared_events == 0) continue;
    try {
      const uint64_t events = salvage && has_file ? count_salvageable_events(archive, conversion, location.id)
                                                  : archive.count_events(location.id);
      if (events == 0) continue;
      if (needs_local_definitions) archive.read_local_definitions(location.id);
      // Times count from the run's first event, which may be on any location.
      archive.read_events(location.id, earliest_time.get(), &conversion.first_ticks, 1);
      sources.push_back({&location, events});
    } catch (const DamagedArchive& fault) {
      if (!salvage) throw;
      conversion.salvaged_files.emplace_back(fault.what());
    }
  }
  return sources;
}

void read_location(Archive& archive, Conversion& conversion, const Source& source, const Callbacks& callbacks,
                   bool salvage) {
  LocationReader reader{Cursor(conversion, *source.location)};
  archive.read_events(source.location->id, callbacks.get(), &reader, source.events);
  try {
    if (reader.failure) std::rethrow_exception(reader.failure);
  } catch (const DamagedArchive& fault) {
    const std::string message = archive.event_file(source.location->id).string() + " " + fault.what();
    if (!salvage) throw DamagedArchive(message);
    conversion.salvaged_files.push_back(message);
  }
  reader.cursor.finish();
}

}  // namespace

void read_events(Archive& archive, Conversion& conversion, bool salvage) {
  const std::vector<Source> sources = find_sources(archive, conversion, salvage);
  const Callbacks callbacks = event_callbacks();
  for (auto source = sources.begin(); source != sources.end(); ++source) {
    read_location(archive, conversion, *source, callbacks, salvage);
    if (source + 1 == sources.end() || source[1].location->rank != source->location->rank) {
      conversion.for_each_kind([](auto& operations) { operations.end_rank(); });
    }
  }
  conversion.tables.flush();
}

}  // namespace tracewind::convert
