/* Writes the anchor and definitions of an archive, and no events: many_locations DIRECTORY LOCATIONS. */
#include <otf2/otf2.h>
#include <stdlib.h>

static OTF2_FlushType flush(void* data, OTF2_FileType type, OTF2_LocationRef location, void* caller,
                            bool last) {
  return OTF2_FLUSH;
}

int main(int argc, char** argv) {
  if (argc != 3) return EXIT_FAILURE;
  const uint64_t locations = strtoull(argv[2], NULL, 10);
  OTF2_Archive* archive = OTF2_Archive_Open(argv[1], "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                                            OTF2_CHUNK_SIZE_MAX, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
  const OTF2_FlushCallbacks callbacks = {flush, NULL};
  OTF2_Archive_SetFlushCallbacks(archive, &callbacks, NULL);
  OTF2_Archive_SetSerialCollectiveCallbacks(archive);
  OTF2_GlobalDefWriter* out = OTF2_Archive_GetGlobalDefWriter(archive);
  OTF2_GlobalDefWriter_WriteClockProperties(out, 1000000000, 0, 1, OTF2_UNDEFINED_TIMESTAMP);
  OTF2_GlobalDefWriter_WriteString(out, 0, "");
  OTF2_GlobalDefWriter_WriteSystemTreeNode(out, 0, 0, 0, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
  OTF2_GlobalDefWriter_WriteLocationGroup(out, 0, 0, OTF2_LOCATION_GROUP_TYPE_PROCESS, 0,
                                          OTF2_UNDEFINED_LOCATION_GROUP);
  for (uint64_t location = 0; location < locations; ++location)
    OTF2_GlobalDefWriter_WriteLocation(out, location, 0, OTF2_LOCATION_TYPE_CPU_THREAD, 1, 0);
  return OTF2_Archive_Close(archive) == OTF2_SUCCESS ? EXIT_SUCCESS : EXIT_FAILURE;
}
