#pragma once

#include <span>
#include <vector>

#include "chart/encode/bit_writer.hpp"
#include "chart/encode/tokens.hpp"

namespace warpglass::chart {

// A canonical Huffman code, with its bits in the order in which Deflate and WebP write them. A symbol of weight 0 gets
// no code, except that there are always two with one.
std::vector<Code> prefix_code(std::span<const std::uint32_t> given_weights, std::uint32_t longest);

inline void put_code(BitWriter& out, Code code) { out.put(bits_of(code), length_of(code)); }

// One code, and then the extra bits that pick a value within its range.
constexpr Code followed_by(Code code, std::uint32_t bits, std::uint32_t count) {
  return make_code(bits_of(code) | bits << length_of(code), length_of(code) + count);
}

// Both formats describe a code by its lengths, which have a code of their own, whose lengths come in a set order.
class LengthCode {
 public:
  explicit LengthCode(std::span<const Code> codes);

  void put_description(BitWriter& out, std::span<const std::uint8_t, 19> order) const;
  void put_lengths(BitWriter& out, std::span<const Code> codes) const;

 private:
  std::vector<Code> of_length_;
};

}  // namespace warpglass::chart
