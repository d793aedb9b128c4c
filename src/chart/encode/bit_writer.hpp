#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace warpglass::chart {

static_assert(std::endian::native == std::endian::little);

// Writes bits, the lowest first, into memory that has room for them and for eight bytes more.
struct BitCursor {
  std::uint8_t* next = nullptr;
  std::uint64_t pending = 0;
  std::uint32_t pending_count = 0;  // below 8 between calls

  // At most 56.
  void put(std::uint64_t bits, std::uint32_t count) {
    pending |= bits << pending_count;
    pending_count += count;
    std::memcpy(next, &pending, sizeof pending);
    next += pending_count / 8;
    pending >>= pending_count & ~7U;
    pending_count &= 7;
  }
};

// Keeps its memory when it is cleared.
class BitWriter {
 public:
  void clear() { bits_ = 0; }
  std::size_t bits() const { return bits_; }
  std::size_t size() const { return (bits_ + 7) / 8; }
  std::uint8_t* data() { return bytes_.data(); }
  const std::uint8_t* data() const { return bytes_.data(); }
  std::string_view view() const { return {reinterpret_cast<const char*>(data()), size()}; }

  // For a loop that writes at most this many bytes. Give the cursor back to `close`.
  BitCursor open(std::size_t room) {
    if (bytes_.size() < size() + room + 16) bytes_.resize(2 * (size() + room + 16));
    const auto count = static_cast<std::uint32_t>(bits_ % 8);
    return {&bytes_[bits_ / 8], bytes_[bits_ / 8] & ((1U << count) - 1), count};
  }
  void close(const BitCursor& cursor) { bits_ = (cursor.next - data()) * 8 + cursor.pending_count; }

  void put(std::uint64_t bits, std::uint32_t count) {
    BitCursor cursor = open(8);
    cursor.put(bits, count);
    close(cursor);
  }
  void put_text(std::string_view text) { append(reinterpret_cast<const std::uint8_t*>(text.data()), text.size() * 8); }
  void append(const std::uint8_t* bytes, std::size_t bits);
  void pad_to_byte() { bits_ = size() * 8; }

 private:
  std::vector<std::uint8_t> bytes_;
  std::size_t bits_ = 0;
};

inline void BitWriter::append(const std::uint8_t* bytes, std::size_t bits) {
  BitCursor cursor = open(bits / 8 + 1);
  const auto put_first = [&](std::uint64_t word, std::uint32_t count) {
    cursor.put(word & ((std::uint64_t{1} << count) - 1), count);
  };
  std::uint64_t word = 0;
  for (; bits >= 64; bits -= 56, bytes += 7) {
    std::memcpy(&word, bytes, sizeof word);
    put_first(word, 56);
  }
  for (; bits >= 8; bits -= 8) put_first(*bytes++, 8);
  if (bits > 0) put_first(*bytes, static_cast<std::uint32_t>(bits));
  close(cursor);
}

}  // namespace warpglass::chart
