#include "store/column_codec.hpp"

#include <zstd.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <optional>

#include "base/numbers.hpp"
#include "store/decimal_column.hpp"

namespace warpglass {
namespace {

enum class Encoding : std::uint8_t { integers, doubles, texts };

// What precedes a column's zstd frame.
struct Header {
  Encoding encoding{};
  std::uint8_t is_delta = 0;
  std::uint8_t planes = 0;
  std::uint8_t digits = 0;  // of decimal codes; 0 for the bits of doubles
};

constexpr int kNumberLevel = 1;
constexpr int kTextLevel = 9;
constexpr std::size_t kMostTextBytes = 512 << 20;
// A plane this long repays the entropy table of a zstd block of its own.
constexpr std::size_t kShortestSeparatePlane = 128;

std::uint64_t zigzag(std::int64_t value) { return static_cast<std::uint64_t>(value) << 1 ^ (value >> 63); }
std::int64_t unzigzag(std::uint64_t code) { return static_cast<std::int64_t>(code >> 1 ^ -(code & 1)); }

void append_sized(std::string& out, std::string_view bytes) {
  std::size_t size = bytes.size();
  for (; size >= 0x80; size >>= 7) out += static_cast<char>(size | 0x80);
  out += static_cast<char>(size);
  out += bytes;
}

std::optional<std::string_view> take_sized(std::string_view& in) {
  std::size_t size = 0;
  for (int shift = 0; !in.empty() && shift < 35; shift += 7) {
    const auto byte = static_cast<unsigned char>(in.front());
    in.remove_prefix(1);
    size |= static_cast<std::size_t>(byte & 0x7F) << shift;
    if (byte >= 0x80) continue;
    if (size > in.size()) break;
    const std::string_view bytes = in.substr(0, size);
    in.remove_prefix(size);
    return bytes;
  }
  return std::nullopt;
}

struct FreeContext {
  void operator()(ZSTD_CCtx* context) const { ZSTD_freeCCtx(context); }
  void operator()(ZSTD_DCtx* context) const { ZSTD_freeDCtx(context); }
};

std::string compress(Header header, std::string_view bytes, std::size_t block_size, int level) {
  thread_local const std::unique_ptr<ZSTD_CCtx, FreeContext> context{ZSTD_createCCtx()};
  ZSTD_CCtx_reset(context.get(), ZSTD_reset_session_only);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, level);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  ZSTD_CCtx_setPledgedSrcSize(context.get(), bytes.size());

  constexpr std::size_t kRoomForBlockHeaders = 256;
  std::string frame(sizeof header + ZSTD_compressBound(bytes.size()) + kRoomForBlockHeaders, '\0');
  std::memcpy(frame.data(), &header, sizeof header);
  ZSTD_outBuffer out{frame.data(), frame.size(), sizeof header};
  for (ZSTD_inBuffer in{bytes.data(), 0, 0}; in.size < bytes.size();) {
    in.size = std::min(in.size + block_size, bytes.size());
    // With room for the worst case, only a failed allocation stops this short.
    if (ZSTD_compressStream2(context.get(), &out, &in, in.size == bytes.size() ? ZSTD_e_end : ZSTD_e_flush) != 0) {
      throw std::bad_alloc{};
    }
  }
  frame.resize(out.pos);
  return frame;
}

Result<std::string> decompress(std::string_view frame, std::size_t most) {
  thread_local const std::unique_ptr<ZSTD_DCtx, FreeContext> context{ZSTD_createDCtx()};
  const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > most) return damaged_chunk("a column has the wrong size");
  std::string bytes(size, '\0');
  const std::size_t got = ZSTD_decompressDCtx(context.get(), bytes.data(), size, frame.data(), frame.size());
  if (got != size) return damaged_chunk(ZSTD_getErrorName(got));
  return bytes;
}

// Differences are chosen only when clearly smaller: they spoil the repeats that zstd finds among ids.
bool prefers_delta(const Integers& values) {
  std::uint64_t plain_bits = 0;
  std::uint64_t delta_bits = 0;
  const std::size_t stride = values.size() / 1024 | 1;
  for (std::size_t row = 1; row < values.size(); row += stride) {
    plain_bits += std::bit_width(zigzag(values[row]));
    delta_bits += std::bit_width(zigzag(wrapping_difference(values[row], values[row - 1])));
  }
  return delta_bits * 3 < plain_bits * 2;
}

std::string pack(Header header, const Integers& values) {
  const std::size_t rows = values.size();
  std::vector<std::uint64_t> codes(rows);
  std::uint64_t any_bits = 1;
  std::int64_t previous = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    codes[row] = zigzag(wrapping_difference(values[row], previous));
    any_bits |= codes[row];
    if (header.is_delta) previous = values[row];
  }
  header.planes = static_cast<std::uint8_t>((std::bit_width(any_bits) + 7) / 8);
  std::string planes(header.planes * rows, '\0');
  for (std::size_t plane = 0; plane < header.planes; ++plane) {
    std::transform(codes.begin(), codes.end(), planes.data() + plane * rows,
                   [plane](std::uint64_t code) { return static_cast<char>(code >> 8 * plane); });
  }
  return compress(header, planes, rows >= kShortestSeparatePlane ? rows : planes.size(), kNumberLevel);
}

Status unpack(Header header, std::string_view frame, std::size_t rows, Integers& values) {
  const auto planes = decompress(frame, sizeof(std::int64_t) * rows);
  if (!planes) return planes.error();
  if (planes->size() != header.planes * rows) return damaged_chunk("a column has the wrong length");
  values.assign(rows, 0);
  for (std::size_t plane = 0; plane < header.planes; ++plane) {
    std::transform(values.begin(), values.end(), planes->data() + plane * rows, values.begin(),
                   [plane](std::int64_t code, unsigned char byte) { return code | std::int64_t{byte} << 8 * plane; });
  }
  std::int64_t previous = 0;
  for (std::int64_t& value : values) {
    value = wrapping_sum(unzigzag(value), previous);
    if (header.is_delta) previous = value;
  }
  return {};
}

void append_column(std::string& out, std::string_view name, std::string_view body) {
  append_sized(out, name);
  append_sized(out, body);
}

template <class Decode>
Status decode_column(const std::map<std::string_view, std::string_view>& columns, std::string_view name,
                     Encoding expected, Decode decode) {
  const auto found = columns.find(name);
  if (found == columns.end()) return {};
  Header header;
  if (found->second.size() < sizeof header) return damaged_chunk("a column has no header");
  std::memcpy(&header, found->second.data(), sizeof header);
  if (header.encoding != expected) return damaged_chunk("a column has the wrong type");
  return decode(header, found->second.substr(sizeof header));
}

}  // namespace

Error damaged_chunk(std::string_view what) { return Error{std::string(what)}.while_doing("the recording is damaged"); }

bool are_columns_intact(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto body = take_sized(bytes) ? take_sized(bytes) : std::nullopt;
    if (!body || body->size() < sizeof(Header) || !decompress(body->substr(sizeof(Header)), kMostTextBytes))
      return false;
  }
  return true;
}

void ColumnWriter::add(std::string_view name, const Integers& values) {
  if (std::all_of(values.begin(), values.end(), [](std::int64_t value) { return value == 0; })) return;
  append_column(bytes_, name, pack({Encoding::integers, prefers_delta(values)}, values));
}

void ColumnWriter::add(std::string_view name, const std::vector<double>& values) {
  const DecimalColumn column = to_decimal_column(values);
  const std::string plain = pack({Encoding::doubles, 0, 0, column.digits}, column.codes);
  const std::string delta = pack({Encoding::doubles, 1, 0, column.digits}, column.codes);
  append_column(bytes_, name, delta.size() < plain.size() ? delta : plain);
}

void ColumnWriter::add(std::string_view name, const Texts& values) {
  std::string texts;
  for (const std::string& text : values) append_sized(texts, text);
  if (texts.size() > values.size())
    append_column(bytes_, name, compress({Encoding::texts}, texts, texts.size(), kTextLevel));
}

Result<ColumnReader> ColumnReader::open(std::string_view bytes, std::size_t rows) {
  ColumnReader reader;
  reader.rows_ = rows;
  while (!bytes.empty()) {
    const auto name = take_sized(bytes);
    const auto body = take_sized(bytes);
    if (!name || !body) return damaged_chunk("a chunk is cut short");
    reader.columns_[*name] = *body;
  }
  return reader;
}

std::vector<std::string_view> ColumnReader::names() const {
  std::vector<std::string_view> names;
  names.reserve(columns_.size());
  for (const auto& column : columns_) names.push_back(column.first);
  return names;
}

Status ColumnReader::read(std::string_view name, Integers& values) const {
  values.clear();
  return decode_column(columns_, name, Encoding::integers,
                       [&](Header header, std::string_view frame) { return unpack(header, frame, rows_, values); });
}

Status ColumnReader::read(std::string_view name, std::vector<double>& values) const {
  values.clear();
  return decode_column(columns_, name, Encoding::doubles, [&](Header header, std::string_view frame) -> Status {
    if (header.digits > kMostDecimalDigits) return damaged_chunk("a column has too many digits");
    DecimalColumn column{header.digits};
    Status status = unpack(header, frame, rows_, column.codes);
    values = from_decimal_column(column);
    return status;
  });
}

Status ColumnReader::read(std::string_view name, Texts& values) const {
  values.clear();
  return decode_column(columns_, name, Encoding::texts, [&](Header, std::string_view frame) -> Status {
    const auto texts = decompress(frame, kMostTextBytes);
    if (!texts) return texts.error();
    for (std::string_view rest = *texts; values.size() < rows_;) {
      const auto text = take_sized(rest);
      if (!text) return damaged_chunk("a column of text is cut short");
      values.emplace_back(*text);
    }
    return {};
  });
}

}  // namespace warpglass
