// The memory in which libotf2 gathers a thread's events. When it is full, the thread writes it to disk.
#pragma once

#include <otf2/otf2.h>

#include <cstdint>

namespace tracewind::recorder {

// A reader holds one chunk for each open location, so chunks are as small as OTF2 allows.
constexpr std::int64_t kChunkBytes = OTF2_CHUNK_SIZE_MIN;
constexpr std::int64_t kBufferBytes = std::int64_t{16} << 20;

OTF2_ErrorCode use_event_buffers(OTF2_Archive* archive);

// Writes out what is left. After a failure the archive must not be used again.
OTF2_ErrorCode close_event_writer(OTF2_Archive* archive, OTF2_EvtWriter* writer);

// How long the calling thread has spent writing buffers to disk since it last asked.
std::int64_t take_flush_ns();

}  // namespace tracewind::recorder
