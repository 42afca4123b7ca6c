// A driver that gathers the program's small messages in buffers and passes these along a virtual mesh, as
// Charm++'s Mesh Streamer does. All else goes straight to the driver that it wraps.
//
// A buffer leaves when it is full, or a set time after its first item came. No item waits for another, so
// aggregation cannot deadlock.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <unordered_map>
#include <vector>

#include "replay/engine/aggregation/mesh.hpp"
#include "replay/engine/driver.hpp"
#include "replay/engine/library.hpp"
#include "replay/engine/network/messaging.hpp"

namespace tracewind::replay {

// aggregation.py explains each field.
struct Aggregation {
  int64_t buffer_bytes;
  int64_t header_bytes;
  double flush_s;
  std::vector<int32_t> mesh;
};

struct AggregationCounts {
  int64_t messages = 0;
  int64_t buffers = 0;
  int64_t flushed = 0;  // the buffers that left before they were full

  template <class Visit>
  static void columns(Visit visit) {
    visit("messages", &AggregationCounts::messages);
    visit("buffers", &AggregationCounts::buffers);
    visit("flushed", &AggregationCounts::flushed);
  }
};

class Streamer final : public Driver, private Waiter {
 public:
  Streamer(Aggregation aggregation, const Messaging& messaging, size_t ranks, Driver& driver);

  void send(Transfer& transfer) override;
  void receive(Transfer& transfer) override;
  // An item pays what it adds to its buffer's overhead.
  std::optional<double> packing_s(const Transfer& transfer, const BySize& overhead_s) const override;
  // The items of a buffer share its overhead equally.
  std::optional<double> unpacking_s(const Transfer& transfer) const override;

  double now_s() const override { return driver_.now_s(); }
  void resume_at(double time_s, Waiter& waiter) override { driver_.resume_at(time_s, waiter); }
  void resume_when_settled(Waiter& waiter) override { driver_.resume_when_settled(waiter); }
  void delegate(int64_t part, const Arrival& arrival, Library& library, Request& request) override {
    driver_.delegate(part, arrival, library, request);
  }
  void run() override { driver_.run(); }

  const AggregationCounts& counts() const { return counts_; }

 private:
  class Buffer final : public Waiter {
   public:
    explicit Buffer(Streamer& streamer) : streamer_(streamer) {}

    void open(int32_t sender, int32_t receiver, const Transfer& first_item);
    // Returns what it adds to the overhead of sending.
    double add(Transfer& item);
    int64_t bytes() const { return flow_.bytes; }
    void close();
    void resume() override;

    int64_t number = 0;       // tells its fillings apart
    double forwarding_s = 0;  // the overhead that no call of the program has paid

   private:
    // What it does when it is next resumed.
    enum class Stage : uint8_t { kLeave, kArrive, kForward };

    void leave();
    void arrive();
    void forward();

    Streamer& streamer_;
    Transfer flow_;
    std::vector<Transfer*> items_;
    Stage stage_ = Stage::kLeave;
  };
  struct Deadline {
    int64_t stream, buffer_number;
  };

  // The oldest deadline has come.
  void resume() override;
  bool is_item(const Transfer& transfer) const;
  int64_t bytes_of(const Transfer& item) const { return item.bytes + aggregation_.header_bytes; }
  int64_t stream_of(int32_t rank, int32_t peer) const {
    return (rank * static_cast<int64_t>(busy_until_s_.size())) + peer;
  }
  bool has_room(const Buffer& buffer, const Transfer& item) const {
    return buffer.bytes() + bytes_of(item) <= aggregation_.buffer_bytes;
  }
  void enqueue(Transfer& item, int32_t rank);
  void open(int32_t rank, int32_t peer, const Transfer& first_item);
  void close(int64_t stream) { filling_.extract(stream).mapped()->close(); }
  // When the rank is done with this much more work on the items of others, which it does beside its own.
  double forwarded_s(int32_t rank, double work_s);

  Aggregation aggregation_;
  const Messaging& messaging_;
  Driver& driver_;
  Library library_;  // chooses the buffers' protocol
  Mesh mesh_;
  std::vector<double> busy_until_s_;  // by rank
  std::vector<double> unpacking_s_;   // by flow, for each of its items
  std::deque<Buffer> buffers_;
  std::vector<Buffer*> spare_;
  std::unordered_map<int64_t, Buffer*> filling_;  // by stream
  std::deque<Deadline> deadlines_;
  AggregationCounts counts_;
};

}  // namespace tracewind::replay
