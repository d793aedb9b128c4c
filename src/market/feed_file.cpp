#include "market/feed_file.hpp"

#include <zstd.h>

#include "base/decimal.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "formats/io/input.hpp"
#include "formats/json/parser.hpp"

namespace warpglass::market {
namespace {

constexpr std::size_t kLongestRecordedLine = 32 << 20;
constexpr std::string_view kZstdMagic = "\x28\xB5\x2F\xFD";

class ZstdSource final : public formats::ByteSource {
 public:
  explicit ZstdSource(formats::Input packed) : packed_(std::move(packed)) {}

  Result<std::size_t> read(char* into, std::size_t size) override {
    ZSTD_outBuffer out{into, size, 0};
    while (out.pos == 0 && damage_.empty()) {
      const bool has_input = packed_.ensure(1);
      if (!has_input && is_between_frames_) break;
      ZSTD_inBuffer in{packed_.window().data(), packed_.window().size(), 0};
      const std::size_t result = ZSTD_decompressStream(stream_.get(), &out, &in);
      packed_.consume(in.pos);
      is_between_frames_ = result == 0;
      if (ZSTD_isError(result) != 0 || (!has_input && out.pos == 0 && !is_between_frames_))
        damage_ = "the zstd data is damaged or cut off";
    }
    if (!packed_.status()) return packed_.status().error();
    return out.pos;
  }
  std::string_view damage() const override { return damage_; }

 private:
  formats::Input packed_;
  std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> stream_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool is_between_frames_ = false;
  std::string_view damage_;
};

std::optional<WallTime> arrival_at(std::string_view seconds) {
  const auto ns = parse_scaled(seconds, 9);
  return ns && *ns >= 0 && *ns <= kMaxNanoseconds ? std::optional{wall_time_at(*ns)} : std::nullopt;
}

class RecordedLines {
 public:
  enum class Outcome : std::uint8_t { message, other, unreadable };

  Outcome read(std::string_view line) {
    // What was sent, and what was fetched, start with their address.
    if (line.empty() || line.starts_with("ws") || line.starts_with("http") || line.starts_with("configuration"))
      return Outcome::other;
    const std::size_t colon = line.starts_with('{') ? std::string_view::npos : line.find(':');
    received_ = colon == std::string_view::npos ? std::nullopt : arrival_at(line.substr(0, colon));
    json_ = outer_.parse_text(received_ ? trimmed(line.substr(colon + 1)) : line);
    if (json_ != nullptr && (*json_)["t"]) {
      if ((*json_)["t"].text != "recv") return Outcome::other;
      received_ = arrival_at((*json_)["ts"].text);
      const std::string_view data = (*json_)["data"].text;
      json_ = inner_.parse_text(data);
    }
    return json_ != nullptr && json_->is_object() ? Outcome::message : Outcome::unreadable;
  }
  RecordedMessage message() const { return {*json_, received_}; }

 private:
  formats::JsonParser outer_;
  formats::JsonParser inner_;
  const formats::JsonValue* json_ = nullptr;
  std::optional<WallTime> received_;
};

// A snapshot of an order book can pass the parser's limit on strings.
bool is_huge_order_book(std::string_view line) {
  const std::string_view start = line.substr(0, 200);
  return contains(start, "l2_data") && line.size() > formats::kMostStringBytes;
}

}  // namespace

Result<FeedFileFaults> read_feed_file(const std::string& path, FunctionRef<bool(const RecordedMessage&)> visit) {
  auto opened = formats::Input::open(path);
  if (!opened) return opened.error();
  formats::Input input = std::move(*opened);
  if (input.window().starts_with(kZstdMagic)) input = formats::Input{std::make_unique<ZstdSource>(std::move(input))};

  FeedFileFaults faults;
  RecordedLines lines;
  for (std::int64_t number = 1; input.ensure(1); ++number) {
    std::size_t end = input.window().find('\n');
    while (end == std::string_view::npos && input.window().size() <= kLongestRecordedLine && input.extend())
      end = input.window().find('\n');
    const std::string_view line = input.window().substr(0, end);
    if (line.size() > kLongestRecordedLine)
      return Error{path + ": a line is longer than the limit of " + format_bytes(kLongestRecordedLine)};
    const auto outcome = is_huge_order_book(line) ? RecordedLines::Outcome::other : lines.read(trimmed(line));
    if (outcome == RecordedLines::Outcome::unreadable && faults.unreadable_lines++ == 0)
      faults.first_unreadable_line = number;
    if (outcome == RecordedLines::Outcome::message && !visit(lines.message())) break;
    input.consume(std::min(line.size() + 1, input.window().size()));
  }
  if (!input.status()) return input.status().error().while_doing(path);
  faults.damage = input.damage();
  return faults;
}

}  // namespace warpglass::market
