#include "formats/captures/archive.hpp"

#include <fmt/core.h>
#include <lzma.h>
#include <zlib.h>

#include <charconv>

#include "base/decimal.hpp"
#include "base/numbers.hpp"
#include "formats/io/decoders.hpp"
#include "formats/io/tar.hpp"

namespace warpglass::formats {
namespace {

constexpr std::string_view kXzMagic{
    "\xFD"
    "7zXZ\0",
    6};
constexpr std::uint64_t kMostXzMemory = 256 << 20;
constexpr std::size_t kMostMembers = 100'000;
constexpr std::int64_t kTarBlock = 512;
constexpr std::size_t kMostTarHeaderBytes = 1 << 20;
constexpr std::uint16_t kZipDeflate = 8;
constexpr std::uint32_t kZip64Mark = 0xFFFFFFFF;

class XzSource final : public ByteSource {
 public:
  explicit XzSource(Input packed)
      : packed_(std::move(packed)), state_(lzma_stream_decoder(&stream_, kMostXzMemory, LZMA_CONCATENATED)) {}
  ~XzSource() override { lzma_end(&stream_); }

  Result<std::size_t> read(char* into, std::size_t size) override {
    stream_.next_out = reinterpret_cast<std::uint8_t*>(into);
    stream_.avail_out = size;
    while (stream_.avail_out == size && state_ == LZMA_OK) {
      const bool has_input = packed_.ensure(1);
      stream_.next_in = reinterpret_cast<const std::uint8_t*>(packed_.window().data());
      stream_.avail_in = packed_.window().size();
      state_ = lzma_code(&stream_, has_input ? LZMA_RUN : LZMA_FINISH);
      packed_.consume(packed_.window().size() - stream_.avail_in);
    }
    if (!packed_.status()) return packed_.status().error();
    return size - stream_.avail_out;
  }
  std::string_view damage() const override {
    return state_ == LZMA_STREAM_END ? "" : "the xz data is damaged or cut off, and was read as far as it goes";
  }

 private:
  Input packed_;
  lzma_stream stream_ = LZMA_STREAM_INIT;
  lzma_ret state_;
};

class DeflateSource final : public ByteSource {
 public:
  explicit DeflateSource(Input packed) : packed_(std::move(packed)), state_(inflateInit2(&stream_, -MAX_WBITS)) {}
  ~DeflateSource() override { inflateEnd(&stream_); }

  Result<std::size_t> read(char* into, std::size_t size) override {
    stream_.next_out = reinterpret_cast<Bytef*>(into);
    stream_.avail_out = static_cast<uInt>(size);
    while (stream_.avail_out == size && state_ == Z_OK) {
      packed_.ensure(1);
      stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed_.window().data()));
      stream_.avail_in = static_cast<uInt>(packed_.window().size());
      state_ = inflate(&stream_, Z_NO_FLUSH);
      packed_.consume(packed_.window().size() - stream_.avail_in);
    }
    if (state_ != Z_OK && state_ != Z_STREAM_END) return Error{"the zip data is damaged"};
    return size - stream_.avail_out;
  }

 private:
  Input packed_;
  z_stream stream_{};
  int state_;
};

std::string_view up_to_nul(std::string_view field) { return field.substr(0, field.find('\0')); }

// Octal, or GNU's base 256 for 8 GiB and more.
std::optional<std::int64_t> tar_size(std::string_view header) {
  if (header[124] == '\x80') return number_at<std::int64_t>(header, 128, true);
  std::string_view digits = header.substr(124, 12);
  digits.remove_prefix(std::min(digits.find_first_not_of(' '), digits.size()));
  std::int64_t size = 0;
  return std::from_chars(digits.begin(), digits.end(), size, 8).ec == std::errc{} ? std::optional{size} : std::nullopt;
}

// Records read "30 path=some/long/name\n", and the number counts the whole record.
std::optional<std::string> pax_value(std::string_view records, std::string_view key) {
  while (true) {
    const std::size_t space = records.find(' ');
    const std::int64_t length = parse_integer(records.substr(0, space)).value_or(0);
    if (space == std::string_view::npos || length < static_cast<std::int64_t>(space) + 2 ||
        length > std::ssize(records))
      return std::nullopt;
    const std::string_view record = records.substr(space + 1, length - space - 2);
    if (record.starts_with(key) && record.substr(key.size()).starts_with('='))
      return std::string{record.substr(key.size() + 1)};
    records.remove_prefix(length);
  }
}

Result<std::vector<ArchiveMember>> tar_members(const Region& archive) {
  std::vector<ArchiveMember> members;
  std::string pax;
  std::string long_name;
  for (std::int64_t at = 0; members.size() <= kMostMembers;) {
    const std::string block = archive.bytes(at, kTarBlock);
    const std::string_view header = block;
    if (std::ssize(header) < kTarBlock || header[0] == '\0') break;
    const char type = header[156];
    const auto pax_size = pax_value(pax, "size");
    const auto size = pax_size ? parse_integer(*pax_size) : tar_size(header);
    if (!size || *size < 0) return Error{fmt::format("the archive is damaged at byte {}", at)};
    const Region content = archive.part(at + kTarBlock, *size);
    at += kTarBlock + rounded_up(content.size(), kTarBlock);

    if (type == 'x' || type == 'L') {
      (type == 'x' ? pax : long_name) = content.bytes(0, kMostTarHeaderBytes);
      continue;
    }
    std::string name{up_to_nul(long_name.empty() ? header.substr(0, 100) : std::string_view{long_name})};
    const bool has_prefix = long_name.empty() && header[262] == '\0' && header[345] != '\0';
    if (has_prefix) name = fmt::format("{}/{}", up_to_nul(header.substr(345, 155)), name);
    if (type == 'S' || pax_value(pax, "GNU.sparse.name")) {
      return Error{"the archive holds a sparse file", "extract it with tar, and name the .sigmf-meta"};
    }
    if (type == '0' || type == '\0') {
      members.push_back(
          {.name = pax_value(pax, "path").value_or(name), .stored = content, .is_cut_off = content.size() < *size});
    }
    pax.clear();
    long_name.clear();
  }
  return members;
}

Result<std::int64_t> zip_directory_offset(const Region& archive) {
  constexpr std::int64_t kLongestTail = (1 << 16) + 42;
  constexpr std::size_t kLocatorBytes = 20;
  const std::string tail = archive.bytes(std::max<std::int64_t>(archive.size() - kLongestTail, 0), kLongestTail);
  const std::size_t end = tail.rfind("PK\5\6");
  if (end == std::string::npos) return Error{"the zip archive is cut off", "download or copy it again"};
  if (end < kLocatorBytes || tail.compare(end - kLocatorBytes, 4, "PK\6\7") != 0)
    return std::int64_t{number_at<std::uint32_t>(tail, end + 16)};
  return number_at<std::int64_t>(archive.bytes(number_at<std::int64_t>(tail, end - kLocatorBytes + 8), 56), 48);
}

std::string_view zip64_field(std::string_view extras) {
  while (extras.size() >= 4) {
    const std::size_t size = std::min<std::size_t>(number_at<std::uint16_t>(extras, 2), extras.size() - 4);
    if (number_at<std::uint16_t>(extras, 0) == 1) return extras.substr(4, size);
    extras.remove_prefix(4 + size);
  }
  return {};
}

Result<std::vector<ArchiveMember>> zip_members(const Region& archive) {
  constexpr std::int64_t kEntryBytes = 46;
  constexpr std::int64_t kLocalHeaderBytes = 30;
  const auto directory = zip_directory_offset(archive);
  if (!directory) return directory.error();
  std::vector<ArchiveMember> members;
  for (std::int64_t at = *directory; members.size() <= kMostMembers;) {
    const std::string entry = archive.bytes(at, kEntryBytes);
    if (!entry.starts_with("PK\1\2")) break;
    if ((number_at<std::uint16_t>(entry, 8) & 1) != 0) return Error{"the zip archive is encrypted", "extract it first"};
    const auto name_bytes = number_at<std::uint16_t>(entry, 28);
    const auto extra_bytes = number_at<std::uint16_t>(entry, 30);
    const std::string extras = archive.bytes(at + kEntryBytes + name_bytes, extra_bytes);
    // The unpacked size, the packed size and the place. Those that overflow follow each other in the Zip64 field.
    std::array<std::int64_t, 3> values{number_at<std::uint32_t>(entry, 24), number_at<std::uint32_t>(entry, 20),
                                       number_at<std::uint32_t>(entry, 42)};
    std::size_t wide = 0;
    for (std::int64_t& value : values) {
      if (value == kZip64Mark) value = number_at<std::int64_t>(zip64_field(extras), 8 * wide++);
    }
    const Region local = archive.part(values[2]);
    const std::string header = local.bytes(0, kLocalHeaderBytes);
    const std::int64_t skipped =
        kLocalHeaderBytes + number_at<std::uint16_t>(header, 26) + number_at<std::uint16_t>(header, 28);
    members.push_back({.name = archive.bytes(at + kEntryBytes, name_bytes),
                       .stored = local.part(skipped, values[1]),
                       .zip_method = number_at<std::uint16_t>(entry, 10)});
    at += kEntryBytes + name_bytes + extra_bytes + number_at<std::uint16_t>(entry, 32);
  }
  return members;
}

bool is_zip(std::string_view start) { return start.starts_with("PK\3\4"); }

}  // namespace

bool is_compressed(std::string_view start) { return is_gzip(start) || start.starts_with(kXzMagic); }

Result<Region> decompressed(const Region& packed, std::int64_t most_bytes, std::vector<Error>& warnings) {
  Input input{packed.stream()};
  std::unique_ptr<ByteSource> source;
  if (is_gzip(input.window())) {
    source = gunzipped(std::move(input));
  } else {
    source = std::make_unique<XzSource>(std::move(input));
  }
  auto region = spooled(*source, most_bytes);
  if (region && !source->damage().empty()) warnings.push_back({std::string{source->damage()}});
  return region;
}

Result<Region> ArchiveMember::content(std::int64_t most_bytes) const {
  if (zip_method == 0) return stored;
  if (zip_method != kZipDeflate) {
    return Error{fmt::format("{} is packed by zip method {}, and only deflate is read", name, zip_method),
                 "extract the archive first"};
  }
  DeflateSource source{Input{stored.stream()}};
  return spooled(source, most_bytes);
}

bool is_archive(std::string_view start) { return is_zip(start) || is_tar(start); }

Result<std::vector<ArchiveMember>> archive_members(const Region& archive) {
  auto members = is_zip(archive.bytes(0, 4)) ? zip_members(archive) : tar_members(archive);
  if (members && members->size() > kMostMembers)
    return Error{fmt::format("the archive holds more than {} files", kMostMembers), "extract the recording first"};
  return members;
}

}  // namespace warpglass::formats
