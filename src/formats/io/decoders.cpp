#include "formats/io/decoders.hpp"

#include <algorithm>
#include <cstdint>
#include <isa-l/igzip_lib.h>

#include "base/text.hpp"
#include "formats/io/surrogates.hpp"

namespace warpglass::formats {
namespace {

class GzipSource final : public ByteSource {
 public:
  explicit GzipSource(Input packed) : packed_(std::move(packed)) { start_member(); }

  Result<std::size_t> read(char* into, std::size_t size) override {
    state_.next_out = reinterpret_cast<std::uint8_t*>(into);
    state_.avail_out = static_cast<std::uint32_t>(size);
    while (state_.avail_out == size && !ended_) inflate_some();
    if (!packed_.status()) return packed_.status().error();
    return size - state_.avail_out;
  }
  std::string_view damage() const override { return damage_.empty() ? packed_.damage() : damage_; }

 private:
  void start_member() {
    // ISA-L misreads a header with a name or a comment that reaches it in pieces.
    constexpr std::size_t kLongestHeader = 128 << 10;
    packed_.ensure(kLongestHeader);
    isal_inflate_reset(&state_);
    state_.crc_flag = ISAL_GZIP;
  }

  void inflate_some() {
    const bool has_input = packed_.ensure(1);
    const std::string_view bytes = packed_.window();
    const std::uint32_t room = state_.avail_out;
    state_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(bytes.data()));
    state_.avail_in = static_cast<std::uint32_t>(bytes.size());
    const int result = isal_inflate(&state_);
    packed_.consume(bytes.size() - state_.avail_in);

    if (result == ISAL_INCORRECT_CHECKSUM) {
      end("the gzip checksum is wrong, so some of what was read may be too");
    } else if (result < 0) {
      end("the gzip data is damaged, and was read up to the damage");
    } else if (state_.block_state == ISAL_BLOCK_FINISH) {
      packed_.ensure(2);
      is_gzip(packed_.window()) ? start_member() : end({});
    } else if (!has_input && state_.avail_out == room) {
      end("the gzip data is cut off, and was read as far as it goes");
    }
  }

  void end(std::string_view damage) {
    ended_ = true;
    damage_ = damage;
  }

  Input packed_;
  inflate_state state_{};
  bool ended_ = false;
  std::string_view damage_;
};

bool is_big_endian(std::string_view start) { return start.starts_with("\xFE\xFF") || start.starts_with('\0'); }

class Utf16Source final : public ByteSource {
 public:
  explicit Utf16Source(Input wide) : wide_(std::move(wide)), big_endian_(is_big_endian(wide_.window())) {}

  Result<std::size_t> read(char* into, std::size_t size) override {
    while (text_.size() < size && wide_.ensure(2)) append_utf8(text_, take_code_point());
    if (!wide_.status()) return wide_.status().error();
    const std::size_t count = text_.copy(into, size);
    text_.erase(0, count);
    return count;
  }
  std::string_view damage() const override { return wide_.damage(); }

 private:
  char32_t next_unit() const {
    const auto byte = [&](bool second) { return char32_t{static_cast<unsigned char>(wide_.window()[second ? 1 : 0])}; };
    return byte(!big_endian_) << 8 | byte(big_endian_);
  }

  char32_t take_code_point() {
    const char32_t first = next_unit();
    wide_.consume(2);
    if (!is_surrogate(first)) return first;
    const auto pair = wide_.ensure(2) ? from_surrogates(first, next_unit()) : std::nullopt;
    if (pair) wide_.consume(2);
    return pair.value_or(kReplacementCharacter);
  }

  Input wide_;
  bool big_endian_;
  std::string text_;
};

}  // namespace

std::unique_ptr<ByteSource> gunzipped(Input packed) { return std::make_unique<GzipSource>(std::move(packed)); }

bool is_utf16(std::string_view start) {
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) return true;
  const auto is_ascii_unit = [&](std::size_t at) {
    const std::size_t low = is_big_endian(start) ? 1 : 0;
    return static_cast<signed char>(start[at + low]) >= '\t' && start[at + 1 - low] == '\0';
  };
  return start.size() >= 4 && is_ascii_unit(0) && is_ascii_unit(2);
}

std::unique_ptr<ByteSource> from_utf16(Input wide) { return std::make_unique<Utf16Source>(std::move(wide)); }

}  // namespace warpglass::formats
