// Measures the network between the ranks that it is launched on. measurements.py reads what it prints.
//
// Rank 0 leads: it gives each order, takes the times and prints them, while the others obey. So no two
// clocks are compared, and only one rank decides when an experiment has used up its time.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { kLargestBytes = 16 << 20, kCachedBytes = 512 << 10 };
enum { kMostSizes = 64, kWindow = 16, kLeastRounds = 3, kMostRounds = 15 };
enum { kOrderTag, kDataTag, kSignalTag };
enum Experiment {
  kPingPong,
  kLateReceive,
  kOverheads,
  kUnattended,
  kTwoAtOnce,
  kOpposed,
  kOneWay,
  kBothWays,
  kAllAtOnce,
  kStop
};

typedef struct {
  int experiment, bytes, count, pause_us;
} Order;

static MPI_Comm world;  // with the ranks of each host side by side
static int rank, ranks;
static int peer;  // rank 0 and the rank halfway round are the pair that is measured
static char *outgoing, *incoming;

static double least(double a, double b) { return a < b ? a : b; }

static int clamped(double value, int low, int high) { return value < low ? low : (int)least(value, high); }

static void report(const char* what, long key, double value) {
  printf("tracewind-probe %s %ld %.6g ;\n", what, key, value);
}

static void send_data(int bytes) { MPI_Send(outgoing, bytes, MPI_BYTE, peer, kDataTag, world); }

static void receive_data(int bytes) {
  MPI_Recv(incoming, bytes, MPI_BYTE, peer, kDataTag, world, MPI_STATUS_IGNORE);
}

static void signal_to(int other) { MPI_Send(NULL, 0, MPI_BYTE, other, kSignalTag, world); }

static void await_signal(int other) {
  MPI_Recv(NULL, 0, MPI_BYTE, other, kSignalTag, world, MPI_STATUS_IGNORE);
}

// Busy, as a computing rank is: a core that slept is slow for a while afterwards.
static void stay_outside_mpi(int duration_us) {
  struct timespec start, now;
  clock_gettime(CLOCK_MONOTONIC, &start);
  do {
    clock_gettime(CLOCK_MONOTONIC, &now);
  } while ((double)(now.tv_sec - start.tv_sec) * 1e6 + (double)(now.tv_nsec - start.tv_nsec) / 1e3 <
           duration_us);
}

// The experiments. Each is run by all who take part, and gives rank 0 its result.

// The time one way. The first trip is not timed, if there are more: it wakes the peer and opens TCP's window.
static double ping_pong(Order order) {
  const int untimed = order.count > 1;
  double start_s = MPI_Wtime();
  for (int trip = 0; trip < order.count; ++trip) {
    if (trip == untimed) start_s = MPI_Wtime();
    if (rank == 0) send_data(order.bytes);
    receive_data(order.bytes);
    if (rank != 0) send_data(order.bytes);
  }
  return (MPI_Wtime() - start_s) / (2 * (order.count - untimed));
}

// 1 if a send completes before its receive is posted. The receiver waits inside MPI, where it empties its
// socket, so that the answer is MPI's and does not depend on the size of a socket's buffer.
static double late_receive(Order order) {
  if (rank != 0) {
    await_signal(peer);
    receive_data(order.bytes);
    signal_to(peer);
    return 0;
  }
  MPI_Request request;
  int is_done = 0;
  MPI_Isend(outgoing, order.bytes, MPI_BYTE, peer, kDataTag, world, &request);
  for (const double end_s = MPI_Wtime() + order.pause_us / 1e6; !is_done && MPI_Wtime() < end_s;)
    MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
  signal_to(peer);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  await_signal(peer);
  return is_done;
}

// Reports the time inside a send on an idle network, and inside a receive whose message has had time to come.
static void overheads(Order order) {
  if (rank != 0) {
    for (int message = 0; message < 2; ++message) {
      receive_data(order.bytes);
      send_data(order.bytes);
    }
    return;
  }
  MPI_Request request;
  double start_s = MPI_Wtime();
  MPI_Isend(outgoing, order.bytes, MPI_BYTE, peer, kDataTag, world, &request);
  const double isend_s = MPI_Wtime() - start_s;
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  receive_data(order.bytes);

  start_s = MPI_Wtime();
  send_data(order.bytes);
  const double send_s = MPI_Wtime() - start_s;
  stay_outside_mpi(order.pause_us);
  start_s = MPI_Wtime();
  receive_data(order.bytes);
  report("receive", order.bytes, MPI_Wtime() - start_s);
  report("send", order.bytes, send_s);
  report("isend", order.bytes, isend_s);
}

// What is left of a transfer after both its ranks have posted it and then stayed outside MPI.
static double unattended(Order order) {
  MPI_Request request;
  if (rank == 0) {
    MPI_Irecv(incoming, order.bytes, MPI_BYTE, peer, kDataTag, world, &request);
    signal_to(peer);
  } else {
    await_signal(peer);
    MPI_Isend(outgoing, order.bytes, MPI_BYTE, peer, kDataTag, world, &request);
  }
  stay_outside_mpi(order.pause_us);
  const double start_s = MPI_Wtime();
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  return MPI_Wtime() - start_s;
}

// When the first of two messages arrives, as a share of the time that both take.
static double two_at_once(Order order) {
  MPI_Request requests[2];
  MPI_Status statuses[2];
  if (rank != 0) {
    await_signal(peer);
    for (int index = 0; index < 2; ++index)
      MPI_Isend(outgoing, order.bytes, MPI_BYTE, peer, kDataTag, world, &requests[index]);
    MPI_Waitall(2, requests, statuses);
    return 0;
  }
  MPI_Irecv(incoming, order.bytes, MPI_BYTE, peer, kDataTag, world, &requests[0]);
  MPI_Irecv(incoming + order.bytes, order.bytes, MPI_BYTE, peer, kDataTag, world, &requests[1]);
  const double start_s = MPI_Wtime();
  signal_to(peer);
  MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
  const double first_s = MPI_Wtime() - start_s;
  MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
  return first_s / (MPI_Wtime() - start_s);
}

// The same for a message each way.
static double opposed(Order order) {
  MPI_Request request;
  MPI_Irecv(incoming, order.bytes, MPI_BYTE, peer, kDataTag, world, &request);
  (rank == 0 ? await_signal : signal_to)(peer);
  const double start_s = MPI_Wtime();
  send_data(order.bytes);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  double own_s = MPI_Wtime() - start_s, other_s;
  MPI_Sendrecv(&own_s, 1, MPI_DOUBLE, peer, kSignalTag, &other_s, 1, MPI_DOUBLE, peer, kSignalTag, world,
               MPI_STATUS_IGNORE);
  return least(own_s / other_s, other_s / own_s);
}

// Keeps a window of messages under way, as far as a cache holds them. Either rank may be MPI_PROC_NULL.
static void stream(Order order, int target, int source) {
  const int window = clamped((double)kCachedBytes / order.bytes, 2, kWindow);
  MPI_Request requests[kWindow][2];
  MPI_Status statuses[2];
  for (int message = 0; message < order.count + window; ++message) {
    const int slot = message % window;
    if (message >= window) MPI_Waitall(2, requests[slot], statuses);
    if (message >= order.count) continue;
    char* place = incoming + (size_t)slot * order.bytes;
    MPI_Irecv(place, order.bytes, MPI_BYTE, source, kDataTag, world, &requests[slot][0]);
    MPI_Isend(outgoing, order.bytes, MPI_BYTE, target, kDataTag, world, &requests[slot][1]);
  }
}

// The time for each message of a stream. It ends when the receivers say so: a send may end in a buffer.
static double streams(Order order) {
  const double start_s = MPI_Wtime();
  if (order.experiment == kAllAtOnce) {
    stream(order, (rank + ranks / 2) % ranks, (rank + ranks - ranks / 2) % ranks);
    MPI_Barrier(world);
  } else {
    const int other_way = order.experiment == kBothWays ? peer : MPI_PROC_NULL;
    stream(order, rank == 0 ? peer : other_way, rank == 0 ? other_way : peer);
    (rank == 0 ? await_signal : signal_to)(peer);
  }
  return (MPI_Wtime() - start_s) / order.count;
}

static double take_part(Order order) {
  switch (order.experiment) {
    case kPingPong:
      return ping_pong(order);
    case kLateReceive:
      return late_receive(order);
    case kOverheads:
      overheads(order);
      return 0;
    case kUnattended:
      return unattended(order);
    case kTwoAtOnce:
      return two_at_once(order);
    case kOpposed:
      return opposed(order);
    case kOneWay:
    case kBothWays:
    case kAllAtOnce:
      return streams(order);
    default:
      return 0;
  }
}

// Ranks outside the pair sleep between orders, so that they take no core from it.
static void obey(void) {
  const struct timespec nap = {0, 1000000};
  for (Order order = {0}; order.experiment != kStop;) {
    for (int has_come = rank == ranks / 2; !has_come;) {
      nanosleep(&nap, NULL);
      MPI_Iprobe(0, kOrderTag, world, &has_come, MPI_STATUS_IGNORE);
    }
    MPI_Recv(&order, 4, MPI_INT, 0, kOrderTag, world, MPI_STATUS_IGNORE);
    if (order.experiment == kAllAtOnce) MPI_Barrier(world);
    take_part(order);
  }
}

// The leader's side.

static double run(enum Experiment experiment, int bytes, int count, double pause_s) {
  const Order order = {experiment, bytes, count, (int)least(pause_s * 1e6, 2e9)};
  for (int other = 1; other < ranks; ++other) {
    if (other == peer || experiment >= kAllAtOnce) MPI_Send(&order, 4, MPI_INT, other, kOrderTag, world);
  }
  if (experiment == kAllAtOnce) MPI_Barrier(world);
  return take_part(order);
}

// Each round goes through all sizes, so that a disturbance spoils one sample of many, not all of one.
static int has_time(int round, double start_s, double budget_s) {
  fflush(stdout);
  return round < kLeastRounds || (round < kMostRounds && MPI_Wtime() < start_s + budget_s);
}

// A first idea of the network, by which the experiments are sized.
static double small_s, per_byte_s;

static double expected_s(int bytes) { return small_s + per_byte_s * bytes; }

static double quickest_s(int bytes, int tries) {
  double time_s = run(kPingPong, bytes, 1, 0);
  while (--tries > 0) time_s = least(time_s, run(kPingPong, bytes, 1, 0));
  return time_s;
}

// The largest size to measure: one that takes 40 ms, and is well past the usual eager limits if time allows.
static int survey(void) {
  small_s = quickest_s(0, 10);
  for (int bytes = 1024;; bytes *= 2) {
    const double time_s = quickest_s(bytes, 2) - small_s;
    if (bytes == kLargestBytes || time_s > (bytes < 256 << 10 ? 0.15 : 0.04)) {
      per_byte_s = time_s / bytes;
      return bytes;
    }
  }
}

// A busy machine can make an eager send look held up, but never the reverse.
static int is_eager(int bytes) {
  const double patience_s = 0.015 + 1.5 * expected_s(bytes);
  for (int attempt = 0; attempt < 3; ++attempt) {
    if (run(kLateReceive, bytes, 1, patience_s) > 0) return 1;
  }
  return 0;
}

// The least size that waits for its receive, or one more than `largest` if none does.
static int find_eager_limit(int largest) {
  int eager = -1, held = 1;
  for (; held <= largest && is_eager(held); held *= 2) eager = held;
  if (held > largest) return largest + 1;
  for (const double end_s = MPI_Wtime() + 4; held - eager > 1 && MPI_Wtime() < end_s;) {
    const int middle = (eager + held) / 2;
    *(is_eager(middle) ? &eager : &held) = middle;
  }
  return held;
}

static int choose_sizes(int largest, int eager_limit, int* sizes) {
  int count = 0;
  sizes[count++] = 0;
  for (int bytes = 8; bytes <= largest; bytes *= 2) {
    sizes[count++] = bytes;
    if (bytes >= 128 && bytes < largest) sizes[count++] = bytes + bytes / 2;
  }
  if (eager_limit > 0 && eager_limit <= largest) {
    sizes[count++] = eager_limit - 1;
    sizes[count++] = eager_limit;
  }
  return count;
}

static void measure_ping_pongs(const int* sizes, int count) {
  const double start_s = MPI_Wtime();
  for (int round = 0; has_time(round, start_s, 5); ++round) {
    for (int index = 0; index < count; ++index) {
      // Short samples, so that most escape the scheduler's interruptions.
      const double trip_s = 2 * expected_s(sizes[index]);
      const int trips = trip_s > 0.02 ? 1 : 1 + clamped(2e-4 / trip_s, 1, 100);
      for (int sample = clamped(2e-3 / trip_s, 1, 5); sample > 0; --sample)
        report("pingpong", sizes[index], run(kPingPong, sizes[index], trips, 0));
    }
  }
}

static void measure_overheads(const int* sizes, int count, int eager_limit) {
  const double start_s = MPI_Wtime();
  for (int round = 0; has_time(round, start_s, 1.5); ++round) {
    for (int index = 0; index < count; ++index) {
      const int bytes = sizes[index];
      if (bytes < eager_limit) run(kOverheads, bytes, 1, 2e-5 + 3 * expected_s(bytes));
      if (bytes == eager_limit) run(kOverheads, bytes, 1, 0);
    }
  }
}

static void measure_progress(int bytes) {
  const double start_s = MPI_Wtime();
  for (int round = 0; has_time(round, start_s, 0.7); ++round)
    report("unattended", bytes, run(kUnattended, bytes, 1, 0.002 + 2 * expected_s(bytes)));
}

static void measure_delivery(int largest, int eager_limit) {
  const int bytes = largest / 2, eager_bytes = clamped(eager_limit / 2.0, 0, bytes);
  const double start_s = MPI_Wtime();
  for (int round = 0; has_time(round, start_s, 0.6); ++round) {
    report("first_of_two", bytes, run(kTwoAtOnce, bytes, 1, 0));
    report("first_of_opposed", eager_bytes, run(kOpposed, eager_bytes, 1, 0));
  }
}

// Eager messages need no handshake, which can queue behind data and make two directions take turns. Large
// ones need little of the processor. Those between stay in its cache. Any kind may be the one that fills the
// network.
static void measure_streams(int largest, int eager_limit) {
  const int small = clamped(eager_limit - 1, 256, largest / 4), cached = kCachedBytes / 2;
  const int sizes[] = {small, largest / 4, cached};
  const int kinds = largest / 4 > 2 * cached ? 3 : 2;
  double message_s[3];
  for (int index = 0; index < kinds; ++index) message_s[index] = run(kOneWay, sizes[index], 4, 0);
  const double start_s = MPI_Wtime();
  for (int round = 0; has_time(round, start_s, ranks > 2 ? 7 : 4); ++round) {
    for (int index = 0; index < kinds; ++index) {
      const int bytes = sizes[index], count = clamped(0.1 / message_s[index], 4, 100000);
      const double alone_s = run(kOneWay, bytes, count, 0);
      message_s[index] = least(message_s[index], alone_s);
      report("one_way", bytes, alone_s);
      report("both_ways", bytes, run(kBothWays, bytes, count, 0));
      if (ranks > 2)
        report("all_at_once", bytes, run(kAllAtOnce, bytes, clamped(2.0 * count / ranks, 2, count), 0));
    }
  }
}

static void measure_self_sends(void) {
  const int bytes = 1 << 20;
  for (int round = 0; round < kMostRounds; ++round) {
    const double start_s = MPI_Wtime();
    MPI_Sendrecv(outgoing, bytes, MPI_BYTE, 0, kDataTag, incoming, bytes, MPI_BYTE, 0, kDataTag, world,
                 MPI_STATUS_IGNORE);
    report("self_send", bytes, MPI_Wtime() - start_s);
  }
}

static void lead(void) {
  const int largest = survey();
  const int eager_limit = find_eager_limit(largest);
  report("eager_limit_bytes", eager_limit, 0);
  int sizes[kMostSizes];
  const int count = choose_sizes(largest, eager_limit, sizes);
  measure_ping_pongs(sizes, count);
  measure_overheads(sizes, count, eager_limit);
  measure_progress(largest);
  measure_delivery(largest, eager_limit);
  measure_streams(largest, eager_limit);
  measure_self_sends();
  run(kStop, 0, 0, 0);
  report("end", 0, 0);
}

// Orders `world` by host, so that the ranks half of it apart are on different hosts wherever that can be.
static int group_by_host(void) {
  MPI_Comm host;
  int first_on_host, hosts;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  MPI_Allreduce(&rank, &first_on_host, 1, MPI_INT, MPI_MIN, host);
  const int is_first = rank == first_on_host;
  MPI_Allreduce(&is_first, &hosts, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Comm_split(MPI_COMM_WORLD, 0, first_on_host, &world);
  MPI_Comm_free(&host);
  return hosts;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int hosts = group_by_host();
  MPI_Comm_rank(world, &rank);
  MPI_Comm_size(world, &ranks);
  peer = rank == 0 ? ranks / 2 : 0;
  outgoing = malloc(2 * (size_t)kLargestBytes);
  if (outgoing == NULL) return MPI_Abort(world, 1);
  incoming = outgoing + kLargestBytes;
  memset(outgoing, 1, 2 * (size_t)kLargestBytes);  // so that no page is first touched while it is timed

  if (rank == 0) {
    report("ranks", ranks, 0);
    report("hosts", hosts, 0);
    fflush(stdout);
    if (ranks > 1) lead();
  } else {
    obey();
  }
  free(outgoing);
  return MPI_Finalize();
}
