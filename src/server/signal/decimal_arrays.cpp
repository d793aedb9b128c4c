#include "server/signal/decimal_arrays.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <optional>

#include "base/numbers.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "formats/json/parser.hpp"

namespace warpglass::service {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t kPieceBytes = 256 << 10;
constexpr std::uint64_t kEachByte = 0x0101010101010101;

// Wider than the range of a float, with room for its digits.
constexpr int kLargestPower = 64;
constexpr auto kPowersOfTen = [] {
  std::array<double, 2 * kLargestPower + 1> powers{};
  long double power = 1;
  for (int exponent = 0; exponent <= kLargestPower; ++exponent, power *= 10) {
    powers[kLargestPower + exponent] = static_cast<double>(power);
    powers[kLargestPower - exponent] = static_cast<double>(1 / power);
  }
  return powers;
}();

double power_of_ten(std::int64_t exponent) { return kPowersOfTen[kLargestPower + exponent]; }

// Reads through a double that is right to 16 digits, which is what NumPy's cast of a parsed double starts from.
class NumberReader {
 public:
  explicit NumberReader(std::string_view text) : at_(text.data()), end_(text.data() + text.size()) {}

  std::optional<float> take_number() {
    skip_spaces();
    const char* start = at_;
    const bool is_negative = peek() == '-';
    at_ += is_negative;
    mantissa_ = 0;
    overflowed_ = false;
    if (take_digits() == 0) return std::nullopt;
    std::int64_t exponent = 0;
    if (take('.')) {
      exponent = -take_digits();
      if (exponent == 0) return std::nullopt;
    }
    if ((peek() | 0x20) == 'e' && !take_exponent(exponent)) return std::nullopt;

    double value = 0;
    if (overflowed_ || std::abs(exponent) > kLargestPower) {
      if (std::from_chars(start + is_negative, at_, value).ec != std::errc{} && exponent > 0) return std::nullopt;
    } else {
      value = static_cast<double>(mantissa_) * power_of_ten(exponent);
    }
    skip_spaces();
    const auto magnitude = static_cast<float>(value);
    if (std::isinf(magnitude)) return std::nullopt;
    return std::bit_cast<float>(std::bit_cast<std::uint32_t>(magnitude) | std::uint32_t{is_negative} << 31);
  }

  bool take(char c) {
    if (peek() != c) return false;
    ++at_;
    return true;
  }

  const char* position() const { return at_; }
  bool is_at_end() const { return at_ == end_; }

 private:
  char peek() const { return at_ < end_ ? *at_ : '\0'; }

  void skip_spaces() {
    while (peek() <= ' ' && formats::is_json_space(peek())) ++at_;
  }

  // Eight bytes at a time, with no branch on how many of them are digits.
  std::int64_t take_digits() {
    static constexpr std::array<std::uint64_t, 9> kScales{1,       10,        100,        1'000,      10'000,
                                                          100'000, 1'000'000, 10'000'000, 100'000'000};
    const char* start = at_;
    for (int count = 8; count == 8; at_ += count) {
      std::uint64_t bytes = 0;
      end_ - at_ >= 8 ? std::memcpy(&bytes, at_, 8) : std::memcpy(&bytes, at_, end_ - at_);
      bytes ^= kEachByte * '0';
      count = std::countr_zero((bytes | (bytes + kEachByte * 0x76)) & kEachByte * 0x80) / 8;
      bytes = bytes << (32 - 4 * count) << (32 - 4 * count);
      bytes = (bytes * 10 + (bytes >> 8)) & 0x00FF00FF00FF00FF;
      bytes = (bytes * 100 + (bytes >> 16)) & 0x0000FFFF0000FFFF;
      bytes = (bytes * 10'000 + (bytes >> 32)) & 0xFFFFFFFF;
      overflowed_ |= __builtin_mul_overflow(mantissa_, kScales[count], &mantissa_);
      overflowed_ |= __builtin_add_overflow(mantissa_, bytes, &mantissa_);
    }
    return at_ - start;
  }

  bool take_exponent(std::int64_t& exponent) {
    ++at_;
    take('+');
    int written = 0;
    const auto [stop, error] = std::from_chars(at_, end_, written);
    at_ = stop;
    exponent += written;
    return error == std::errc{};
  }

  const char* at_;
  const char* end_;
  std::int64_t mantissa_ = 0;
  bool overflowed_ = false;
};

struct ParsedPiece {
  std::string_view text;
  std::vector<float> values;
  std::optional<std::string_view> from_bad_item;
};

[[gnu::flatten]] void parse_piece(ParsedPiece& piece) {
  NumberReader reader{piece.text};
  piece.values.reserve(piece.text.size() / 16);
  while (true) {
    const char* start = reader.position();
    const auto value = reader.take_number();
    const bool is_last = reader.is_at_end();
    if (!value || !(is_last || reader.take(','))) {
      piece.from_bad_item = piece.text.substr(start - piece.text.data());
      return;
    }
    piece.values.push_back(*value);
    if (is_last) return;
  }
}

Error bad_item_error(std::string_view name, std::size_t index, std::string_view rest) {
  const std::string_view item = trimmed(rest.substr(0, std::min<std::size_t>(rest.find(','), 40)));
  return Error{fmt::format("{}[{}] is {}, not a finite 32-bit number", name, index, item.empty() ? "empty" : item),
               item == "null" ? "JavaScript writes NaN and Infinity as null" : ""};
}

// " 1.23456789e-05,"
constexpr std::size_t kNumberBytes = 16;

// As text, the first digit in the lowest byte.
std::uint64_t eight_digits(std::uint64_t value) {
  const std::uint64_t fours = value / 10'000 | value % 10'000 << 32;
  const std::uint64_t hundreds = fours * 10'486 >> 20 & 0x0000007F0000007F;
  const std::uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  const std::uint64_t tens = twos * 103 >> 10 & 0x000F000F000F000F;
  return (tens | (twos - 10 * tens) << 8) + kEachByte * '0';
}

void write_number(float value, char* out) {
  if (!std::isfinite(value)) [[unlikely]] {
    std::string_view{"           null,"}.copy(out, kNumberBytes);
    return;
  }
  const double magnitude = std::abs(static_cast<double>(value));
  // 1233 / 4096 is log10(2), so this is the decimal exponent or one less.
  const auto binary_exponent = static_cast<std::int64_t>(std::bit_cast<std::uint64_t>(magnitude) >> 52) - 1023;
  std::int64_t exponent = value == 0 ? 0 : binary_exponent * 1233 >> 12;
  exponent += magnitude >= 0.9999999995 * power_of_ten(exponent + 1);
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is positive, and lround is a call
  const auto digits = static_cast<std::uint32_t>(magnitude * power_of_ten(8 - exponent) + 0.5);
  const std::uint64_t decimals = eight_digits(digits % 100'000'000);
  const auto places = static_cast<std::uint32_t>(std::abs(exponent));
  out[0] = static_cast<char>(' ' + std::signbit(value) * ('-' - ' '));
  out[1] = static_cast<char>('0' + digits / 100'000'000);
  out[2] = '.';
  std::memcpy(out + 3, &decimals, 8);
  out[11] = 'e';
  out[12] = static_cast<char>('+' + (exponent < 0) * ('-' - '+'));
  out[13] = static_cast<char>('0' + places / 10);
  out[14] = static_cast<char>('0' + places % 10);
  out[15] = ',';
}

}  // namespace

Status parse_floats(std::string_view items, std::string_view name, std::vector<float>& values) {
  if (std::all_of(items.begin(), items.end(), formats::is_json_space)) return {};
  std::vector<ParsedPiece> pieces;
  for (std::size_t start = 0; start <= items.size(); start += pieces.back().text.size() + 1)
    pieces.push_back({items.substr(start, items.find(',', start + kPieceBytes) - start)});
  parallel_for(pieces.size(), worker_count(pieces.size()),
               [&](std::size_t at, std::size_t) { parse_piece(pieces[at]); });

  std::size_t count = 0;
  for (const ParsedPiece& piece : pieces) {
    count += piece.values.size();
    if (piece.from_bad_item) return bad_item_error(name, count, *piece.from_bad_item);
  }
  if (values.empty()) values.reserve(count);
  for (const ParsedPiece& piece : pieces) values.insert(values.end(), piece.values.begin(), piece.values.end());
  return {};
}

void append_floats(std::string& out, std::span<const float> values, std::size_t row_length) {
  if (values.empty()) {
    out += "[]";
    return;
  }
  const bool is_nested = row_length != 0;
  const std::size_t length = is_nested ? row_length : values.size();
  const std::size_t rows = values.size() / length;
  // A row is "[", its numbers with "]" for the last comma, and a comma.
  const std::size_t row_bytes = length * kNumberBytes + 2;
  if (is_nested) out += '[';
  const std::size_t start = out.size();
  const std::size_t size = start + rows * row_bytes;
  // With room for the members that follow, so that they do not move it all.
  if (size > out.capacity()) out.reserve(size + size / 16 + 4096);
  out.resize(size);

  constexpr std::size_t kTaskNumbers = kPieceBytes / kNumberBytes;
  const std::size_t tasks = divided_up(values.size(), kTaskNumbers);
  parallel_for(tasks, worker_count(tasks), [&](std::size_t task, std::size_t) {
    const std::size_t end = std::min((task + 1) * kTaskNumbers, values.size());
    for (std::size_t at = task * kTaskNumbers; at < end;) {
      char* text = &out[start + at / length * row_bytes + 1 + at % length * kNumberBytes];
      for (const std::size_t stop = std::min(rounded_up(at + 1, length), end); at < stop; ++at, text += kNumberBytes)
        write_number(values[at], text);
    }
  });
  for (std::size_t at = start; at < out.size(); at += row_bytes) {
    out[at] = '[';
    out[at + row_bytes - 2] = ']';
    out[at + row_bytes - 1] = ',';
  }
  out.pop_back();
  if (is_nested) out += ']';
}

}  // namespace warpglass::service
