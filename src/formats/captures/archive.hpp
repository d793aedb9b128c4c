#pragma once

#include "formats/captures/region.hpp"

namespace warpglass::formats {

// Gzip or xz.
bool is_compressed(std::string_view start);
// What could be read of a damaged file is kept, with a warning.
Result<Region> decompressed(const Region& packed, std::int64_t most_bytes, std::vector<Error>& warnings);

struct ArchiveMember {
  std::string name;
  Region stored;
  std::uint16_t zip_method = 0;
  bool is_cut_off = false;

  Result<Region> content(std::int64_t most_bytes) const;
};

// Tar or zip.
bool is_archive(std::string_view start);
// The regular files. Nothing is extracted, so their names are only ever compared.
Result<std::vector<ArchiveMember>> archive_members(const Region& archive);

}  // namespace warpglass::formats
