/* Writes a Score-P-like archive of any size, fast: large_trace DIRECTORY RANKS STEPS.
 *
 * In each step a rank computes, and exchanges uneven messages with both its neighbours on a ring: 20 events,
 * and 2 messages. Every tenth step adds an allreduce, 4 events more. */
#include <otf2/otf2.h>
#include <stdlib.h>

enum { kInit, kFinalize, kIrecv, kIsend, kWaitall, kAllreduce, kKernel, kRegions };
static const char* const kNames[kRegions] = {"MPI_Init",    "MPI_Finalize",  "MPI_Irecv", "MPI_Isend",
                                             "MPI_Waitall", "MPI_Allreduce", "kernel"};
enum { kStepNs = 100000, kWorld = 0 };

static OTF2_TimeStamp now_ns;

static OTF2_TimeStamp tick(void) { return now_ns += 100 + rand() % 400; }

static OTF2_FlushType flush(void* data, OTF2_FileType type, OTF2_LocationRef location, void* caller,
                            bool last) {
  return OTF2_FLUSH;
}

static void call(OTF2_EvtWriter* events, OTF2_RegionRef region) {
  OTF2_EvtWriter_Enter(events, NULL, tick(), region);
  OTF2_EvtWriter_Leave(events, NULL, tick(), region);
}

static void exchange(OTF2_EvtWriter* events, uint32_t rank, uint32_t ranks, uint64_t step) {
  const uint32_t peers[2] = {(rank + 1) % ranks, (rank + ranks - 1) % ranks};
  const uint64_t request = 4 * step;
  const uint64_t bytes = 1000 + step * 7919 % 1000;
  for (int side = 0; side < 2; ++side) {
    OTF2_EvtWriter_Enter(events, NULL, tick(), kIrecv);
    OTF2_EvtWriter_MpiIrecvRequest(events, NULL, tick(), request + side);
    OTF2_EvtWriter_Leave(events, NULL, tick(), kIrecv);
    OTF2_EvtWriter_Enter(events, NULL, tick(), kIsend);
    OTF2_EvtWriter_MpiIsend(events, NULL, tick(), peers[side], kWorld, side, bytes, request + 2 + side);
    OTF2_EvtWriter_Leave(events, NULL, tick(), kIsend);
  }
  OTF2_EvtWriter_Enter(events, NULL, tick(), kWaitall);
  now_ns = step * kStepNs + kStepNs * 9 / 10;
  for (int side = 0; side < 2; ++side) {
    OTF2_EvtWriter_MpiIrecv(events, NULL, tick(), peers[side], kWorld, 1 - side, bytes, request + side);
    OTF2_EvtWriter_MpiIsendComplete(events, NULL, tick(), request + 2 + side);
  }
  OTF2_EvtWriter_Leave(events, NULL, tick(), kWaitall);
}

static void write_rank(OTF2_EvtWriter* events, uint32_t rank, uint32_t ranks, uint64_t steps) {
  now_ns = 0;
  call(events, kInit);
  for (uint64_t step = 0; step < steps; ++step) {
    OTF2_EvtWriter_Enter(events, NULL, tick(), kKernel);
    now_ns += kStepNs / 2 + rand() % (kStepNs / 4);
    OTF2_EvtWriter_Leave(events, NULL, tick(), kKernel);
    exchange(events, rank, ranks, step);
    if (step % 10 != 9) continue;
    OTF2_EvtWriter_Enter(events, NULL, tick(), kAllreduce);
    OTF2_EvtWriter_MpiCollectiveBegin(events, NULL, tick());
    OTF2_EvtWriter_MpiCollectiveEnd(events, NULL, tick(), OTF2_COLLECTIVE_OP_ALLREDUCE, kWorld,
                                    OTF2_COLLECTIVE_ROOT_NONE, 8ULL * ranks, 8ULL * ranks);
    OTF2_EvtWriter_Leave(events, NULL, tick(), kAllreduce);
  }
  call(events, kFinalize);
}

static void write_definitions(OTF2_GlobalDefWriter* out, uint32_t ranks, uint64_t steps) {
  const OTF2_StringRef blank = kRegions;
  OTF2_GlobalDefWriter_WriteClockProperties(out, 1000000000, 0, (steps + 1) * kStepNs,
                                            OTF2_UNDEFINED_TIMESTAMP);
  for (int name = 0; name <= kRegions; ++name)
    OTF2_GlobalDefWriter_WriteString(out, name, name == blank ? "" : kNames[name]);
  for (int region = 0; region < kRegions; ++region) {
    OTF2_GlobalDefWriter_WriteRegion(out, region, region, region, blank, OTF2_REGION_ROLE_FUNCTION,
                                     region < kKernel ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_COMPILER,
                                     OTF2_REGION_FLAG_NONE, blank, 0, 0);
  }
  OTF2_GlobalDefWriter_WriteSystemTreeNode(out, 0, blank, blank, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
  uint64_t* members = malloc(ranks * sizeof(uint64_t));
  for (uint32_t rank = 0; rank < ranks; ++rank) {
    members[rank] = rank;
    OTF2_GlobalDefWriter_WriteLocationGroup(out, rank, blank, OTF2_LOCATION_GROUP_TYPE_PROCESS, 0,
                                            OTF2_UNDEFINED_LOCATION_GROUP);
    OTF2_GlobalDefWriter_WriteLocation(out, rank, blank, OTF2_LOCATION_TYPE_CPU_THREAD,
                                       4 + 20 * steps + steps / 10 * 4, rank);
  }
  OTF2_GlobalDefWriter_WriteGroup(out, 0, blank, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, 0, ranks,
                                  members);
  OTF2_GlobalDefWriter_WriteGroup(out, 1, blank, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, 0, ranks,
                                  members);
  OTF2_GlobalDefWriter_WriteComm(out, kWorld, blank, 1, OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
  free(members);
}

int main(int argc, char** argv) {
  if (argc != 4) return EXIT_FAILURE;
  const uint32_t ranks = strtoul(argv[2], NULL, 10);
  const uint64_t steps = strtoull(argv[3], NULL, 10);
  OTF2_Archive* archive = OTF2_Archive_Open(argv[1], "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                                            OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
  const OTF2_FlushCallbacks callbacks = {flush, NULL};
  OTF2_Archive_SetFlushCallbacks(archive, &callbacks, NULL);
  OTF2_Archive_SetSerialCollectiveCallbacks(archive);
  OTF2_Archive_OpenEvtFiles(archive);
  OTF2_Archive_OpenDefFiles(archive);
  for (uint32_t rank = 0; rank < ranks; ++rank) {
    OTF2_EvtWriter* events = OTF2_Archive_GetEvtWriter(archive, rank);
    write_rank(events, rank, ranks, steps);
    OTF2_Archive_CloseEvtWriter(archive, events);
    OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, rank));
  }
  write_definitions(OTF2_Archive_GetGlobalDefWriter(archive), ranks, steps);
  return OTF2_Archive_Close(archive) == OTF2_SUCCESS ? EXIT_SUCCESS : EXIT_FAILURE;
}
