#pragma once

#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace warpglass::api {

// Owns what the pointers of a C struct point at. Nothing in it ever moves.
class Arena {
 public:
  const char* text(std::string_view text) { return texts_.emplace_back(text).c_str(); }

  template <class T>
  T* keep(T value) {
    auto kept = std::make_shared<T>(std::move(value));
    objects_.push_back(kept);
    return kept.get();
  }

  // Never null, even when it is empty.
  template <class T>
  T* array(std::vector<T> values) {
    values.reserve(1);
    return keep(std::move(values))->data();
  }

  const char* const* texts(const std::vector<std::string>& all) {
    std::vector<const char*> kept;
    kept.reserve(all.size());
    for (const std::string& each : all) kept.push_back(text(each));
    return array(std::move(kept));
  }

  // Pointers to the struct that `convert` makes of each item.
  template <class Items, class Convert>
  auto list(const Items& items, Convert convert) {
    using Struct = decltype(convert(*items.begin()));
    std::vector<Struct> structs;
    structs.reserve(items.size());
    for (const auto& item : items) structs.push_back(convert(item));
    const Struct* first = array(std::move(structs));
    std::vector<const Struct*> pointers(items.size());
    for (const Struct*& pointer : pointers) pointer = first++;
    return array(std::move(pointers));
  }

 private:
  std::deque<std::string> texts_;
  std::vector<std::shared_ptr<void>> objects_;
};

// A struct of the C interface with all that it points at. The caller gets the address of the base.
template <class Struct>
struct Made : Struct {
  Arena arena;
};

template <class Struct>
void free_made(Struct* made) {
  delete static_cast<Made<Struct>*>(made);
}

}  // namespace warpglass::api
