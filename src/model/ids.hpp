#pragma once

#include <cstddef>
#include <cstdint>

namespace warpglass {

// Each names a row of one of the catalog's tables. The zero value means none.
enum class HostId : std::uint32_t {};
enum class ProcessId : std::uint32_t {};
enum class DeviceId : std::uint32_t {};
enum class TrackId : std::uint32_t {};
enum class NameId : std::uint32_t {};
enum class ShapeId : std::uint32_t {};
enum class StackId : std::uint32_t {};
enum class SourceId : std::uint32_t {};
enum class SeriesId : std::uint32_t {};
enum class CoverageId : std::uint32_t {};
enum class ProblemId : std::uint32_t {};
enum class SnapshotId : std::uint32_t {};

// Shared by a host call and all the device work that it launched. Unique within a recording; zero means none.
enum class Link : std::int64_t {};

template <class Id>
constexpr std::size_t index_of(Id id) {
  return static_cast<std::size_t>(id);
}

template <class Id>
constexpr bool is_set(Id id) {
  return id != Id{};
}

}  // namespace warpglass
