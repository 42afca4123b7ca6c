/* Writes an OpenMP archive of any size, fast, as our recorder would: many_tasks DIRECTORY TASKS THREADS.
 *
 * Thread 0 makes all tasks, 200 ns apart. They lie in rows of 100 (TASKS is a multiple), and each depends on
 * the one above it and on that one's right neighbour. Each takes 10 us. The threads then run them in the
 * barrier, in turn. */
#include <otf2/otf2.h>
#include <stdlib.h>

enum { kStarts, kEnds, kParallel, kCreate, kTask, kBarrier, kRegions };
enum { kIn = kRegions, kOut, kBlank, kStrings };
static const char* const kNames[kStrings] = {"program starts",
                                             "program ends",
                                             "!$omp parallel",
                                             "!$omp create task",
                                             "!$omp task",
                                             "!$omp implicit barrier",
                                             "tracewind::depend_in",
                                             "tracewind::depend_out",
                                             ""};
static const OTF2_RegionRole kRoles[kRegions] = {
    OTF2_REGION_ROLE_CODE,        OTF2_REGION_ROLE_CODE, OTF2_REGION_ROLE_PARALLEL,
    OTF2_REGION_ROLE_TASK_CREATE, OTF2_REGION_ROLE_TASK, OTF2_REGION_ROLE_IMPLICIT_BARRIER};
enum { kTeam = 0, kWidth = 100, kCreateNs = 200, kTaskNs = 10000, kSwitchNs = 100 };

static uint64_t tasks;
static uint32_t threads;

static OTF2_FlushType flush(void* data, OTF2_FileType type, OTF2_LocationRef location, void* caller,
                            bool last) {
  return OTF2_FLUSH;
}

static OTF2_TimeStamp start_ns(uint64_t task) {
  return tasks * kCreateNs + task / threads * (kTaskNs + kSwitchNs);
}

static OTF2_TimeStamp end_ns(void) { return start_ns(tasks - 1) + kTaskNs; }

static void mark(OTF2_EvtWriter* events, OTF2_TimeStamp now_ns, OTF2_RegionRef region) {
  OTF2_EvtWriter_Enter(events, NULL, now_ns, region);
  OTF2_EvtWriter_Leave(events, NULL, now_ns, region);
}

static void create(OTF2_EvtWriter* events, uint64_t task) {
  const OTF2_TimeStamp now_ns = (task + 1) * kCreateNs;
  OTF2_EvtWriter_Enter(events, NULL, now_ns, kCreate);
  OTF2_EvtWriter_ThreadTaskCreate(events, NULL, now_ns, kTeam, 0, task + 1);
  OTF2_EvtWriter_ParameterUnsignedInt(events, NULL, now_ns, 1, task);
  if (task >= kWidth) {
    OTF2_EvtWriter_ParameterUnsignedInt(events, NULL, now_ns, 0, task - kWidth);
    if ((task + 1) % kWidth != 0)
      OTF2_EvtWriter_ParameterUnsignedInt(events, NULL, now_ns, 0, task - kWidth + 1);
  }
  OTF2_EvtWriter_Leave(events, NULL, now_ns, kCreate);
}

static void run(OTF2_EvtWriter* events, uint32_t thread, uint64_t task) {
  const OTF2_TimeStamp now_ns = start_ns(task);
  OTF2_EvtWriter_ThreadTaskSwitch(events, NULL, now_ns, kTeam, 0, task + 1);
  OTF2_EvtWriter_Enter(events, NULL, now_ns, kTask);
  OTF2_EvtWriter_Leave(events, NULL, now_ns + kTaskNs, kTask);
  OTF2_EvtWriter_ThreadTaskComplete(events, NULL, now_ns + kTaskNs, kTeam, 0, task + 1);
  OTF2_EvtWriter_ThreadTaskSwitch(events, NULL, now_ns + kTaskNs, kTeam, thread, 0);
}

static void write_thread(OTF2_EvtWriter* events, uint32_t thread) {
  if (thread == 0) {
    mark(events, 0, kStarts);
    OTF2_EvtWriter_ThreadFork(events, NULL, 0, OTF2_PARADIGM_OPENMP, threads);
  }
  OTF2_EvtWriter_ThreadTeamBegin(events, NULL, 0, kTeam);
  OTF2_EvtWriter_Enter(events, NULL, 0, kParallel);
  for (uint64_t task = 0; thread == 0 && task < tasks; ++task) create(events, task);
  OTF2_EvtWriter_Enter(events, NULL, thread == 0 ? start_ns(0) : 0, kBarrier);
  for (uint64_t task = thread; task < tasks; task += threads) run(events, thread, task);
  OTF2_EvtWriter_Leave(events, NULL, end_ns(), kBarrier);
  OTF2_EvtWriter_Leave(events, NULL, end_ns(), kParallel);
  OTF2_EvtWriter_ThreadTeamEnd(events, NULL, end_ns(), kTeam);
  if (thread == 0) {
    OTF2_EvtWriter_ThreadJoin(events, NULL, end_ns(), OTF2_PARADIGM_OPENMP);
    mark(events, end_ns(), kEnds);
  }
}

static void write_definitions(OTF2_GlobalDefWriter* out, const uint64_t* events) {
  OTF2_GlobalDefWriter_WriteClockProperties(out, 1000000000, 0, end_ns(), OTF2_UNDEFINED_TIMESTAMP);
  for (int name = 0; name < kStrings; ++name) OTF2_GlobalDefWriter_WriteString(out, name, kNames[name]);
  for (int region = 0; region < kRegions; ++region) {
    OTF2_GlobalDefWriter_WriteRegion(out, region, region, region, kBlank, kRoles[region],
                                     region < kParallel ? OTF2_PARADIGM_USER : OTF2_PARADIGM_OPENMP,
                                     OTF2_REGION_FLAG_NONE, kBlank, 0, 0);
  }
  OTF2_GlobalDefWriter_WriteParameter(out, 0, kIn, OTF2_PARAMETER_TYPE_UINT64);
  OTF2_GlobalDefWriter_WriteParameter(out, 1, kOut, OTF2_PARAMETER_TYPE_UINT64);
  OTF2_GlobalDefWriter_WriteSystemTreeNode(out, 0, kBlank, kBlank, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
  OTF2_GlobalDefWriter_WriteLocationGroup(out, 0, kBlank, OTF2_LOCATION_GROUP_TYPE_PROCESS, 0,
                                          OTF2_UNDEFINED_LOCATION_GROUP);
  uint64_t members[kWidth];
  for (uint32_t thread = 0; thread < threads; ++thread) {
    members[thread] = thread;
    OTF2_GlobalDefWriter_WriteLocation(out, thread, kBlank, OTF2_LOCATION_TYPE_CPU_THREAD, events[thread], 0);
  }
  OTF2_GlobalDefWriter_WriteGroup(out, 0, kBlank, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_OPENMP, 0,
                                  threads, members);
  OTF2_GlobalDefWriter_WriteGroup(out, 1, kBlank, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_OPENMP, 0,
                                  threads, members);
  OTF2_GlobalDefWriter_WriteComm(out, kTeam, kBlank, 1, OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
}

int main(int argc, char** argv) {
  if (argc != 4) return EXIT_FAILURE;
  tasks = strtoull(argv[2], NULL, 10);
  threads = strtoul(argv[3], NULL, 10);
  /* With more threads, a task would run beside one that it depends on. */
  if (tasks == 0 || tasks % kWidth != 0 || threads == 0 || threads >= kWidth) return EXIT_FAILURE;
  OTF2_Archive* archive = OTF2_Archive_Open(argv[1], "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                                            OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
  const OTF2_FlushCallbacks callbacks = {flush, NULL};
  OTF2_Archive_SetFlushCallbacks(archive, &callbacks, NULL);
  OTF2_Archive_SetSerialCollectiveCallbacks(archive);
  OTF2_Archive_SetProperty(archive, "TRACEWIND::TASK_DEPENDENCES", "true", false);
  OTF2_Archive_OpenEvtFiles(archive);
  OTF2_Archive_OpenDefFiles(archive);
  uint64_t counts[kWidth];
  for (uint32_t thread = 0; thread < threads; ++thread) {
    OTF2_EvtWriter* events = OTF2_Archive_GetEvtWriter(archive, thread);
    write_thread(events, thread);
    OTF2_EvtWriter_GetNumberOfEvents(events, &counts[thread]);
    OTF2_Archive_CloseEvtWriter(archive, events);
    OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, thread));
  }
  write_definitions(OTF2_Archive_GetGlobalDefWriter(archive), counts);
  return OTF2_Archive_Close(archive) == OTF2_SUCCESS ? EXIT_SUCCESS : EXIT_FAILURE;
}
