#pragma once

#include <utility>
#include <vector>

#include "model/ids.hpp"

namespace warpglass {

// What is known of each of the latest launches, for when its device work turns up. A driver queues a few thousand.
// Every launch of a recording passes through here, so the tables are flat: a node for each cost a third of the time.
template <class Value>
class RecentLinks {
 public:
  static constexpr std::size_t kRemembered = 1 << 16;

  // The first value stays, since a runtime call may hold a driver call of the same link.
  void put(Link link, const Value& value) {
    if (!is_set(link)) return;
    if (2 * held_ == newer_.size()) make_room();
    Slot& slot = slot_for(newer_, link);
    if (is_set(slot.first)) return;
    slot = {link, value};
    ++held_;
  }

  // Valid until the next `put`.
  Value* find(Link link) {
    for (Slots* slots : {&newer_, &older_}) {
      if (Slot& slot = slot_for(*slots, link); is_set(slot.first)) return &slot.second;
    }
    return nullptr;
  }

 private:
  using Slot = std::pair<Link, Value>;
  using Slots = std::vector<Slot>;  // a power of two of them, at most half in use

  // Links mostly count up, so each eight in a row stay neighbours.
  static Slot& slot_for(Slots& slots, Link link) {
    const auto bits = static_cast<std::uint64_t>(link);
    std::size_t at = ((bits >> 3) * 0x9E3779B97F4A7C15 >> 40 << 3 | (bits & 7)) & (slots.size() - 1);
    while (is_set(slots[at].first) && slots[at].first != link) at = (at + 1) & (slots.size() - 1);
    return slots[at];
  }

  void make_room() {
    if (held_ == kRemembered) {
      older_.swap(newer_);
      newer_.assign(older_.size(), Slot{});
      held_ = 0;
      return;
    }
    for (const Slot& slot : std::exchange(newer_, Slots(2 * newer_.size()))) {
      if (is_set(slot.first)) slot_for(newer_, slot.first) = slot;
    }
  }

  Slots newer_ = Slots(2);
  Slots older_ = Slots(2);
  std::size_t held_ = 0;  // in `newer_`
};

}  // namespace warpglass
