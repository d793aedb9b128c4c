#pragma once

#include <cstddef>
#include <map>

namespace warpglass::emulated {

// Blocks that end at a page which nothing may touch.
class Memory {
 public:
  // A block can be reached only between `open` and `close`, unless the memory is left open.
  void* allocate(std::size_t bytes);
  bool free(void* address);
  bool holds(const void* address, std::size_t bytes) const;
  std::size_t used_bytes() const;

  void open();
  void close();

 private:
  void protect(std::byte* block, std::size_t bytes) const;

  std::map<std::byte*, std::size_t, std::less<>> blocks_;
  bool is_open_ = false;
};

}  // namespace warpglass::emulated
