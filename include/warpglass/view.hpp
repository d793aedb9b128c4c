#pragma once

#include <cstddef>
#include <iterator>
#include <type_traits>

namespace warpglass {
inline namespace v1 {

// Values that someone else owns, as in std::span<const T>, which C++17 lacks.
template <class T>
class View {
 public:
  View() = default;
  View(const T* data, std::size_t size) : data_(data), size_(size) {}
  template <class Container,
            class = std::enable_if_t<std::is_convertible_v<decltype(std::data(std::declval<Container&>())), const T*>>>
  View(const Container& values) : View(std::data(values), std::size(values)) {}

  const T* data() const { return data_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  const T& operator[](std::size_t index) const { return data_[index]; }

 private:
  const T* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace v1
}  // namespace warpglass
