#include "formats/captures/sample_type.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "base/text.hpp"

namespace warpglass::formats {
namespace {

struct TypeAlias {
  std::string_view name;
  std::string_view sigmf;
};

// Universal Radio Hacker's "complex16s" and the like count the bits of I and Q together.
constexpr auto kTypeAliases = std::to_array<TypeAlias>({
    {"cs8", "ci8"},         {"sc8", "ci8"},
    {"uc8", "cu8"},         {"complex16s", "ci8"},
    {"complex16u", "cu8"},  {"cs16", "ci16_le"},
    {"sc16", "ci16_le"},    {"c16", "ci16_le"},
    {"cs32", "ci32_le"},    {"complex32s", "ci16_le"},
    {"sc32", "ci32_le"},    {"complex32u", "cu16_le"},
    {"fc32", "cf32_le"},    {"cfile", "cf32_le"},
    {"complex", "cf32_le"}, {"complex64", "cf32_le"},
    {"fc64", "cf64_le"},    {"f32", "rf32_le"},
    {"f64", "rf64_le"},     {"s16", "ri16_le"},
    {"s8", "ri8"},          {"u8", "ru8"},
});

struct Int24 {
  std::array<std::uint8_t, 3> bytes;

  explicit operator double() const {
    return bytes[0] + 256.0 * bytes[1] + 65536.0 * static_cast<std::int8_t>(bytes[2]);
  }
};

template <class Stored, bool kSwapped>
Stored stored_at(const char* at) {
  std::array<char, sizeof(Stored)> bytes;
  std::memcpy(bytes.data(), at, bytes.size());
  if constexpr (kSwapped) std::reverse(bytes.begin(), bytes.end());
  return std::bit_cast<Stored>(bytes);
}

struct Conversion {
  SampleType type;
  double zero;
  double scale;
  const char* bytes;
  std::size_t stride;
  std::span<std::complex<float>> into;

  template <class Stored, bool kSwapped>
  void run_in_order() const {
    using Wide = std::conditional_t<sizeof(Stored) <= 2 || std::is_same_v<Stored, float>, float, double>;
    const auto component = [offset = static_cast<Wide>(zero), factor = static_cast<Wide>(scale)](const char* at) {
      return static_cast<float>((static_cast<Wide>(stored_at<Stored, kSwapped>(at)) - offset) * factor);
    };
    const char* at = bytes;
    for (std::complex<float>& sample : into) {
      sample = {component(at), type.is_complex ? component(at + sizeof(Stored)) : 0.0F};
      at += stride;
    }
  }

  template <class Stored>
  void run() const {
    type.is_big_endian ? run_in_order<Stored, true>() : run_in_order<Stored, false>();
  }

  template <class Signed>
  void run_integers() const {
    type.kind == SampleType::Kind::signed_integer ? run<Signed>() : run<std::make_unsigned_t<Signed>>();
  }
};

}  // namespace

std::string SampleType::name() const {
  const char letter = kind == Kind::floating ? 'f' : kind == Kind::signed_integer ? 'i' : 'u';
  return fmt::format("{}{}{}{}", is_complex ? 'c' : 'r', letter, bits, bits == 8 ? "" : is_big_endian ? "_be" : "_le");
}

std::optional<SampleType> sigmf_sample_type(std::string_view name) {
  using Kind = SampleType::Kind;
  for (const Kind kind : {Kind::signed_integer, Kind::unsigned_integer, Kind::floating}) {
    for (const int bits : {8, 16, 32, 64}) {
      if (kind == Kind::floating ? bits < 32 : bits > 32) continue;
      const SampleType type{kind, bits, name.starts_with('c'), name.ends_with("_be")};
      if (type.name() == name) return type;
    }
  }
  return std::nullopt;
}

Result<SampleType> sample_type_named(std::string_view name) {
  std::string wanted = lowercased(name);
  for (const TypeAlias& alias : kTypeAliases) {
    if (alias.name == wanted) wanted = alias.sigmf;
  }
  for (const std::string& spelling : {wanted, wanted + "_le"}) {
    if (const auto type = sigmf_sample_type(spelling)) return *type;
  }
  return Error{fmt::format("\"{}\" is not a type of sample", name),
               "use cu8, cs8, cs16, cs32, cf32 or cf64, or a SigMF datatype such as ri16_be"};
}

void convert_samples(const SampleType& type, std::optional<double> zero, const char* bytes, std::size_t stride,
                     std::span<std::complex<float>> into) {
  if (type.kind == SampleType::Kind::floating) {
    const Conversion conversion{type, 0, 1, bytes, stride, into};
    return type.bits == 32 ? conversion.run<float>() : conversion.run<double>();
  }
  const double half = std::ldexp(1.0, type.bits - 1);
  const double usual_zero = type.kind == SampleType::Kind::unsigned_integer ? half : 0;
  const Conversion conversion{type, zero.value_or(usual_zero), 1 / half, bytes, stride, into};
  switch (type.bits) {
    case 8:
      return conversion.run_integers<std::int8_t>();
    case 16:
      return conversion.run_integers<std::int16_t>();
    case 24:
      return conversion.run<Int24>();
    case 32:
      return conversion.run_integers<std::int32_t>();
    default:
      return conversion.run<std::int64_t>();
  }
}

}  // namespace warpglass::formats
