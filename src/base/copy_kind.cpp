#include "base/copy_kind.hpp"

#include <array>

#include "base/text.hpp"

namespace warpglass {
namespace {

struct DirectionWords {
  std::string_view cuda;
  std::string_view rocm;
  std::string_view ours;
};

constexpr auto kDirections = std::to_array<DirectionWords>({{"Unknown", "Unknown", "unknown"},
                                                            {"HtoD", "HostToDevice", "host_to_device"},
                                                            {"DtoH", "DeviceToHost", "device_to_host"},
                                                            {"DtoD", "DeviceToDevice", "on_device"},
                                                            {"HtoH", "HostToHost", "on_host"},
                                                            {"PtoP", "PeerToPeer", "peer_to_peer"}});
constexpr auto kEnds =
    std::to_array<std::string_view>({"Unknown", "Pageable", "Pinned", "Device", "Managed", "Host", "Mapped"});

constexpr std::string_view kMigration = "Migration ";

const DirectionWords& words_for(CopyDirection direction) { return kDirections[static_cast<std::size_t>(direction)]; }
std::string word_for(CopyEnd end) { return std::string(kEnds[static_cast<std::size_t>(end)]); }

}  // namespace

std::string copy_name(CopyKind kind) {
  if (kind.is_migration) return std::string(kMigration) + std::string(words_for(kind.direction).cuda);
  return "Memcpy " + std::string(words_for(kind.direction).cuda) + " (" + word_for(kind.from) + " -> " +
         word_for(kind.to) + ")";
}

CopyKind copy_kind_of(std::string_view name) {
  CopyKind kind{.is_migration = name.starts_with(kMigration)};
  for (std::size_t index = 1; index < kDirections.size(); ++index) {
    if (contains(name, kDirections[index].cuda) || contains(name, kDirections[index].rocm)) {
      kind.direction = static_cast<CopyDirection>(index);
    }
  }
  for (std::size_t index = 1; index < kEnds.size(); ++index) {
    const auto end = static_cast<CopyEnd>(index);
    if (contains(name, "(" + word_for(end))) kind.from = end;
    if (contains(name, "-> " + word_for(end))) kind.to = end;
  }
  return kind;
}

std::string_view direction_name(CopyDirection direction) { return words_for(direction).ours; }

std::string_view host_memory_name(CopyKind kind) {
  if (kind.is_pageable()) return "pageable";
  return kind.from == CopyEnd::pinned || kind.to == CopyEnd::pinned ? "pinned" : "";
}

}  // namespace warpglass
