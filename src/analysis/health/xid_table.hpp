#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace warpglass::health {

enum class Blame : std::uint8_t {
  nobody,   // worth knowing
  program,  // the device is sound
  watch,
  reset,
  cabling,
  replace,
  lost,
};

struct Xid {
  std::int64_t code;
  Blame blame;
  std::string_view meaning;
};

std::span<const Xid> known_xids();
// One that is not known is to be watched.
Xid xid_with_code(std::int64_t code);

}  // namespace warpglass::health
