#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

namespace tracewind::replay {

// The numbers from 0 to a count, each in the list of its key, in their order.
class SortedLists {
 public:
  // A number whose key is negative is in none.
  template <class KeyOf>
  SortedLists(size_t keys, size_t count, const KeyOf& key_of) : firsts_(keys + 2) {
    for (size_t number = 0; number < count; ++number) {
      if (const int64_t key = key_of(number); key >= 0) ++firsts_[key + 2];
    }
    std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
    numbers_.resize(firsts_.back());
    for (size_t number = 0; number < count; ++number) {
      if (const int64_t key = key_of(number); key >= 0)
        numbers_[firsts_[key + 1]++] = static_cast<int32_t>(number);
    }
    firsts_.pop_back();
  }

  struct List {
    const int32_t* first;
    int32_t size;

    const int32_t* begin() const { return first; }
    const int32_t* end() const { return first + size; }
    int32_t operator[](int64_t index) const { return first[index]; }
  };

  size_t keys() const { return firsts_.size() - 1; }
  List operator[](size_t key) const {
    return {numbers_.data() + firsts_[key], firsts_[key + 1] - firsts_[key]};
  }

 private:
  std::vector<int32_t> firsts_;
  std::vector<int32_t> numbers_;
};

}  // namespace tracewind::replay
