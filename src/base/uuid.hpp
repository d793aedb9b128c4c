#pragma once

#include <array>
#include <cstdint>
#include <cstdio>
#include <string>

namespace warpglass {

// In the usual groups of 8, 4, 4, 4 and 12 hexadecimal digits.
inline std::string format_uuid(const std::array<std::uint8_t, 16>& bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    if (at == 4 || at == 6 || at == 8 || at == 10) text += '-';
    text += {kDigits[bytes[at] >> 4], kDigits[bytes[at] & 15]};
  }
  return text;
}

// "0000:03:00.0"
inline std::string format_pci_address(unsigned domain, unsigned bus, unsigned device, unsigned function) {
  std::array<char, 40> text{};
  std::snprintf(text.data(), text.size(), "%04x:%02x:%02x.%x", domain, bus, device, function);
  return text.data();
}

// For a card whose UUID is not to be had from every side.
inline std::string uuid_from_address(const std::string& pci_address) { return "PCI-" + pci_address; }

}  // namespace warpglass
