#pragma once

#include <lzma.h>

#include <cstdint>
#include <stdexcept>
#include <string>

namespace warpglass::test {

inline std::string unpack_xz(std::string_view packed) {
  for (std::string bytes(packed.size() * 32, '\0');; bytes.resize(bytes.size() * 2)) {
    std::uint64_t memory_limit = UINT64_MAX;
    std::size_t read = 0;
    std::size_t written = 0;
    const lzma_ret result = lzma_stream_buffer_decode(
        &memory_limit, 0, nullptr, reinterpret_cast<const std::uint8_t*>(packed.data()), &read, packed.size(),
        reinterpret_cast<std::uint8_t*>(bytes.data()), &written, bytes.size());
    if (result == LZMA_OK) return bytes.substr(0, written);
    if (result != LZMA_BUF_ERROR) throw std::runtime_error("not an xz file");
  }
}

}  // namespace warpglass::test
