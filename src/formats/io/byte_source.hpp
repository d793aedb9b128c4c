#pragma once

#include <memory>
#include <string>

#include "base/result.hpp"

namespace warpglass::formats {

class ByteSource {
 public:
  virtual ~ByteSource() = default;

  // Returns 0 only at the end.
  virtual Result<std::size_t> read(char* into, std::size_t size) = 0;
  // Why the bytes ended before they should have; empty when they did not.
  virtual std::string_view damage() const { return {}; }
};

}  // namespace warpglass::formats
