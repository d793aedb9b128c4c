#include "chart/encode/prefix_code.hpp"

#include <algorithm>
#include <array>
#include <queue>

namespace warpglass::chart {
namespace {

std::vector<std::uint32_t> huffman_lengths(std::span<const std::uint32_t> weights) {
  using Node = std::pair<std::uint64_t, std::size_t>;
  std::priority_queue<Node, std::vector<Node>, std::greater<>> lightest;
  for (std::size_t symbol = 0; symbol < weights.size(); ++symbol) {
    if (weights[symbol] > 0) lightest.emplace(weights[symbol], symbol);
  }
  // A parent comes after its children, so 0 can mean none.
  std::vector<std::size_t> parents(weights.size());
  while (lightest.size() > 1) {
    std::uint64_t weight = 0;
    for (int child = 0; child < 2; ++child) {
      weight += lightest.top().first;
      parents[lightest.top().second] = parents.size();
      lightest.pop();
    }
    lightest.emplace(weight, parents.size());
    parents.push_back(0);
  }
  std::vector<std::uint32_t> depths(parents.size());
  for (std::size_t node = parents.size(); node-- > 0;) {
    if (parents[node] != 0) depths[node] = depths[parents[node]] + 1;
  }
  depths.resize(weights.size());
  return depths;
}

std::uint32_t reversed_bits(std::uint32_t bits, std::uint32_t count) {
  std::uint32_t reversed = 0;
  for (; count > 0; --count, bits >>= 1) reversed = reversed << 1 | (bits & 1);
  return reversed;
}

}  // namespace

std::vector<Code> prefix_code(std::span<const std::uint32_t> given_weights, std::uint32_t longest) {
  std::vector<std::uint32_t> weights{given_weights.begin(), given_weights.end()};
  const auto used = [&] { return std::ranges::count_if(weights, [](std::uint32_t weight) { return weight > 0; }); };
  while (used() < 2) *std::ranges::find(weights, 0U) = 1;

  // Raising the lightest weights flattens the tree until it fits.
  std::vector<std::uint32_t> lengths = huffman_lengths(weights);
  for (std::uint32_t floor = 2; std::ranges::max(lengths) > longest; floor *= 2) {
    for (std::uint32_t& weight : weights) weight = weight == 0 ? 0 : std::max(weight, floor);
    lengths = huffman_lengths(weights);
  }

  std::vector<Code> codes(weights.size());
  std::uint32_t next = 0;
  for (std::uint32_t length = 1; length <= longest; ++length, next *= 2) {
    for (std::size_t symbol = 0; symbol < codes.size(); ++symbol) {
      if (lengths[symbol] == length) codes[symbol] = make_code(reversed_bits(next++, length), length);
    }
  }
  return codes;
}

LengthCode::LengthCode(std::span<const Code> codes) {
  std::array<std::uint32_t, 19> counts{};
  for (const Code code : codes) ++counts[length_of(code)];
  of_length_ = prefix_code(counts, 7);
}

void LengthCode::put_description(BitWriter& out, std::span<const std::uint8_t, 19> order) const {
  out.put(order.size() - 4, 4);
  for (const std::uint8_t length : order) out.put(length_of(of_length_[length]), 3);
}

void LengthCode::put_lengths(BitWriter& out, std::span<const Code> codes) const {
  for (const Code code : codes) put_code(out, of_length_[length_of(code)]);
}

}  // namespace warpglass::chart
