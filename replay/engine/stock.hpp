#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

#include "replay/engine/cache.hpp"

namespace tracewind::replay {

// Objects that are used again, so that their memory follows the most in use at once. They never move, and
// come back as they were left, the most recent first, since that one is still in the cache.
template <class Item>
class Stock {
 public:
  Item& take() {
    if (spare_.empty()) {
      for (Item& item : *chunks_.emplace_back(std::make_unique<Chunk>())) spare_.push_back(&item);
    }
    Item& item = *spare_.back();
    spare_.pop_back();
    if (!spare_.empty()) prefetch(spare_.back(), sizeof(Item));
    return item;
  }

  void give_back(Item& item) { spare_.push_back(&item); }

 private:
  using Chunk = std::array<Item, 256>;

  std::vector<std::unique_ptr<Chunk>> chunks_;
  std::vector<Item*> spare_;
};

}  // namespace tracewind::replay
