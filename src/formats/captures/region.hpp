#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "base/files.hpp"
#include "formats/captures/capture.hpp"
#include "formats/io/byte_source.hpp"

namespace warpglass::formats {

// A stretch of an open file. No read leaves it, so a member of an archive cannot show its neighbours.
class Region {
 public:
  Region() = default;
  Region(FileDescriptor file, std::int64_t size);

  std::int64_t size() const { return size_; }
  // Cut to what there is.
  Region part(std::int64_t offset, std::int64_t size = INT64_MAX) const;
  Status read(std::int64_t offset, std::span<char> into) const;
  // Shorter at the end, and empty when reading fails.
  std::string bytes(std::int64_t offset, std::size_t most) const;
  std::unique_ptr<ByteSource> stream() const;

 private:
  std::shared_ptr<FileDescriptor> file_;
  std::int64_t offset_ = 0;
  std::int64_t size_ = 0;
};

// The one place where a capture opens a file, which is what holds it to the options' root.
Result<Region> open_region(const std::string& path, const CaptureOptions& options);
// Copies all that the source gives into a nameless temporary file.
Result<Region> spooled(ByteSource& source, std::int64_t most_bytes);

// A number in a header. 0 past its end.
template <class Number>
Number number_at(std::string_view bytes, std::size_t offset, bool is_big_endian = false) {
  std::array<char, sizeof(Number)> stored{};
  if (offset + stored.size() <= bytes.size()) bytes.copy(stored.data(), stored.size(), offset);
  if (is_big_endian) std::reverse(stored.begin(), stored.end());
  return std::bit_cast<Number>(stored);
}

}  // namespace warpglass::formats
