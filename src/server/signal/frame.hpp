#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace warpglass::service {

// Bytes and what keeps them alive, so that samples and results pass through the service without a copy.
struct Frame {
  std::string_view bytes;
  std::shared_ptr<const void> owner;

  static Frame of(std::string text) {
    auto owner = std::make_shared<const std::string>(std::move(text));
    return {*owner, owner};
  }
};

using Message = std::vector<Frame>;

inline std::size_t bytes_in(const Message& message) {
  std::size_t bytes = 0;
  for (const Frame& frame : message) bytes += frame.bytes.size();
  return bytes;
}

}  // namespace warpglass::service
