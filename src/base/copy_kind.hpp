#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace warpglass {

enum class CopyDirection : std::uint8_t { unknown, host_to_device, device_to_host, on_device, on_host, peer_to_peer };

// `host` is host memory that may or may not be pinned; `mapped` is the host's view of an OpenCL buffer.
enum class CopyEnd : std::uint8_t { unknown, pageable, pinned, device, managed, host, mapped };

// A copy's name states its kind, in the words of PyTorch's traces: "Memcpy HtoD (Pageable -> Device)".
struct CopyKind {
  CopyDirection direction{};
  CopyEnd from{};
  CopyEnd to{};
  bool is_migration = false;  // of managed memory's pages, by the driver: "Migration HtoD"

  bool is_pageable() const { return from == CopyEnd::pageable || to == CopyEnd::pageable; }
  bool crosses_bus() const {
    return direction == CopyDirection::host_to_device || direction == CopyDirection::device_to_host;
  }
  bool operator==(const CopyKind&) const = default;
};

std::string copy_name(CopyKind kind);
// Also reads ROCm's names.
CopyKind copy_kind_of(std::string_view name);
std::string_view direction_name(CopyDirection direction);
// "pinned" or "pageable" for a copy to or from the host; empty when that is not known.
std::string_view host_memory_name(CopyKind kind);

inline constexpr std::string_view kSetName = "Memset (Device)";

}  // namespace warpglass
