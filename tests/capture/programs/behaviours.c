/* Does what its first argument names, between a barrier and MPI_Finalize. */
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common.h"

static void barriers(int count) {
  for (int i = 0; i < count; i++) MPI_Barrier(WORLD);
}

static void echo(const char* argument) {
  char line[100] = "";
  if (rank == 0 && fgets(line, sizeof line, stdin)) printf("input: %sargument: %s\n", line, argument);
  if (rank == 0) fprintf(stderr, "a complaint\n");
}

static void hang(void) {
  printf("%d\n", getpid());
  fflush(stdout);
  for (;;) pause();
}

static void fork_child(void) {
  if (fork() == 0) {
    PHASE("child", sleep_ms(1));
    exit(0);
  }
  wait(NULL);
}

static void* barrier_thread(void* unused) {
  barriers(1);
  return unused;
}

static void short_threads(void) {
  for (int i = 0; i < 100; i++) {
    pthread_t thread;
    pthread_create(&thread, NULL, barrier_thread, NULL);
    pthread_join(thread, NULL);
  }
}

static void limit(int resource, const char* value) {
  setrlimit(resource, &(struct rlimit){atol(value), atol(value)});
}

static void finalize(void) { MPI_Finalize(); }

int main(int argc, char** argv) {
  start(&argc, &argv, 0, MPI_THREAD_SERIALIZED);
  barriers(1);
#define ASKED(name) (strcmp(argv[1], name) == 0)
  if (ASKED("echo")) echo(argv[2]);
  if (ASKED("exit")) exit(atoi(argv[2]));
  if (ASKED("abort")) MPI_Abort(WORLD, atoi(argv[2]));
  if (ASKED("kill")) raise(SIGKILL);
  if (ASKED("segfault")) raise(SIGSEGV);
  if (ASKED("hang")) hang();
  if (ASKED("fork")) fork_child();
  if (ASKED("barriers")) barriers(atoi(argv[2]));
  if (ASKED("full_disk")) limit(RLIMIT_FSIZE, argv[2]), barriers(atoi(argv[3]));
  if (ASKED("threads")) limit(RLIMIT_NOFILE, "80"), short_threads();
  if (ASKED("atexit")) return atexit(finalize);
  MPI_Finalize();
  return ASKED("fail_late");
}
