#include "formats/captures/sigmf.hpp"

#include <fmt/core.h>
#include <openssl/evp.h>

#include "base/decimal.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "formats/io/decoders.hpp"

namespace warpglass::formats {
namespace {

constexpr std::int64_t kMostChannels = 65'536;
// These add descriptions, and change nothing about how the samples are read.
constexpr std::array<std::string_view, 6> kHarmlessExtensions{"antenna", "capture_details", "signal",
                                                              "spatial", "traceability",    "warpglass"};

// Reads the fields of the metadata, and keeps the first thing that is wrong with them.
class SigmfFields {
 public:
  std::optional<std::int64_t> count(const JsonValue& object, std::string_view key) {
    const JsonValue& value = object[key];
    if (!value.is_given()) return std::nullopt;
    if (const auto number = value.integer(); number >= 0) return number;
    refuse(value, "a whole number that is not negative");
    return std::nullopt;
  }

  std::optional<double> number(const JsonValue& object, std::string_view key) {
    const JsonValue& value = object[key];
    if (!value.is_given()) return std::nullopt;
    const auto number = parse_double(value.text);
    if (!number) refuse(value, "a number");
    return number;
  }

  static std::string text(const JsonValue& object, std::string_view key) {
    return object[key].type == JsonValue::Type::string ? std::string{object[key].text} : std::string{};
  }

  void refuse(const JsonValue& value, std::string_view wanted) {
    if (status)
      status = Error{
          fmt::format("{} is \"{}\", and must be {}", value.key, shortened(repaired_utf8(value.text), 40), wanted)};
  }

  Status status;
};

struct SigmfCapture {
  CaptureSegment segment;
  std::int64_t header_bytes = 0;
  std::optional<std::int64_t> global_index;
};

Status check_extensions(const JsonValue& global) {
  for (const JsonValue& extension : global["core:extensions"]) {
    const std::string_view name = extension["name"].text;
    if (extension["optional"].text != "false") continue;
    if (std::find(kHarmlessExtensions.begin(), kHarmlessExtensions.end(), name) != kHarmlessExtensions.end()) continue;
    return Error{fmt::format("it needs the SigMF extension \"{}\", which is not supported", name),
                 "if the samples can be read without it, set its \"optional\" to true"};
  }
  return {};
}

// Indices count from core:offset. Some writers count from the file's start instead, which shows in an index below it.
std::int64_t index_origin(const JsonValue& items, std::int64_t offset) {
  for (const JsonValue& item : items) {
    if (item["core:sample_start"].integer().value_or(0) < offset) return 0;
  }
  return offset;
}

std::vector<SigmfCapture> read_captures(const JsonValue& list, std::int64_t offset, SigmfFields& fields) {
  const std::int64_t origin = index_origin(list, offset);
  std::vector<SigmfCapture> captures;
  for (const JsonValue& item : list) {
    captures.push_back({.segment = {.samples = {fields.count(item, "core:sample_start").value_or(origin) - origin},
                                    .center_hz = fields.number(item, "core:frequency"),
                                    .started = SigmfFields::text(item, "core:datetime")},
                        .header_bytes = fields.count(item, "core:header_bytes").value_or(0),
                        .global_index = fields.count(item, "core:global_index")});
  }
  std::stable_sort(captures.begin(), captures.end(), [](const SigmfCapture& a, const SigmfCapture& b) {
    return a.segment.samples.first < b.segment.samples.first;
  });
  if (captures.empty() || captures[0].segment.samples.first > 0) captures.insert(captures.begin(), SigmfCapture{});
  return captures;
}

// A capture starts after its own header and those of all before it. Captures past the data are left out.
void place_captures(const std::vector<SigmfCapture>& captures, std::int64_t bytes, CaptureLayout& layout) {
  const std::int64_t frame = layout.frame_bytes();
  layout.extents.clear();
  std::int64_t headers = 0;
  const SigmfCapture* before = nullptr;
  for (const SigmfCapture& capture : captures) {
    const std::int64_t first = capture.segment.samples.first;
    if (first >= (bytes - headers + frame - 1) / frame) break;
    if (capture.header_bytes >= bytes - headers - first * frame) {
      bytes = headers + first * frame;
      break;
    }
    headers += capture.header_bytes;
    layout.extents.push_back({first, first * frame + headers});
    CaptureSegment& segment = layout.info.segments.emplace_back(capture.segment);
    if (before && capture.global_index) {
      const std::int64_t start_before = before->segment.samples.first;
      const std::int64_t elapsed = *capture.global_index - before->global_index.value_or(start_before);
      if (elapsed > first - start_before) segment.lost_before = elapsed - (first - start_before);
    }
    before = &capture;
  }
  layout.count_samples(std::max<std::int64_t>(bytes - headers, 0));
}

void read_annotations(const JsonValue& list, SigmfFields& fields, CaptureLayout& layout) {
  CaptureInfo& info = layout.info;
  for (const JsonValue& item : list) {
    const std::int64_t first =
        fields.count(item, "core:sample_start").value_or(layout.index_offset) - layout.index_offset;
    if (first >= info.samples) continue;
    const auto next =
        std::upper_bound(layout.extents.begin(), layout.extents.end(), first,
                         [](std::int64_t sample, const Extent& extent) { return sample < extent.first_sample; });
    const std::int64_t capture_end = next == layout.extents.end() ? info.samples : next->first_sample;
    const std::int64_t count = fields.count(item, "core:sample_count").value_or(capture_end - first);
    info.annotations.push_back({.samples = {first, std::min(count, info.samples - first)},
                                .lower_hz = fields.number(item, "core:freq_lower_edge"),
                                .upper_hz = fields.number(item, "core:freq_upper_edge"),
                                .label = SigmfFields::text(item, "core:label"),
                                .comment = SigmfFields::text(item, "core:comment")});
  }
}

Result<Region> open_dataset(const JsonValue& global, const std::string& name, const OpenSibling& open_sibling) {
  if (global["core:metadata_only"].text == "true") return Error{"it is metadata only, and has no samples"};
  const std::string dataset = SigmfFields::text(global, "core:dataset");
  if (dataset.find_first_of(std::string_view{"/\\\0", 3}) != std::string::npos) {
    return Error{fmt::format("core:dataset is \"{}\", and must be a bare file name", dataset),
                 "put the samples in the same folder as the metadata"};
  }
  return open_sibling(dataset.empty() ? name + std::string{kSigmfData} : dataset);
}

}  // namespace

Result<std::string> read_metadata_text(const Region& file) {
  if (file.size() > kMostMetadataBytes)
    return Error{fmt::format("its metadata is larger than the limit of {}", format_bytes(kMostMetadataBytes))};
  Input input{file.stream()};
  if (is_utf16(input.window())) input = Input{from_utf16(std::move(input))};
  while (input.extend()) {
  }
  if (!input.status()) return input.status().error();
  return std::string{without_byte_order_mark(input.window())};
}

Result<const JsonValue*> parse_metadata(JsonParser& parser, std::string_view text) {
  const JsonValue* root = parser.parse_text(trimmed(text));
  if (!root || !root->is_object()) return Error{"its metadata is not a JSON object, or is cut off"};
  return root;
}

Status check_sha512(const Region& file, std::string_view expected, std::string_view what) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context{EVP_MD_CTX_new(), EVP_MD_CTX_free};
  if (!context || EVP_DigestInit_ex(context.get(), EVP_sha512(), nullptr) != 1) return Error{"cannot compute SHA-512"};
  Input input{file.stream()};
  for (; input.ensure(1); input.consume(input.window().size()))
    EVP_DigestUpdate(context.get(), input.window().data(), input.window().size());
  if (!input.status()) return input.status();
  std::array<unsigned char, 64> digest{};
  EVP_DigestFinal_ex(context.get(), digest.data(), nullptr);
  std::string found;
  for (const unsigned char byte : digest) found += fmt::format("{:02x}", byte);
  if (found == lowercased(expected)) return {};
  return Error{fmt::format("the SHA-512 of {} is not the one on record", what), "it was changed or damaged since"};
}

Result<CaptureLayout> read_sigmf(const Region& metadata, const std::string& name, const OpenSibling& open_sibling,
                                 const CaptureOptions& options) {
  auto text = read_metadata_text(metadata);
  if (!text) return text.error();
  JsonParser parser;
  const auto parsed = parse_metadata(parser, *text);
  if (!parsed) return parsed.error();
  const JsonValue& root = **parsed;
  const JsonValue& global = root["global"];
  if (!global["core:datatype"]) return Error{"its metadata has no core:datatype in \"global\""};
  const auto type = sample_type_named(global["core:datatype"].text);
  if (!type)
    return Error{type.error().while_doing("core:datatype").message, "SigMF's are like cf32_le, ci16_be and cu8"};
  if (const Status status = check_extensions(global); !status) return status.error();
  const auto data = open_dataset(global, name, open_sibling);
  if (!data) return data.error();

  SigmfFields fields;
  CaptureLayout layout{.info = {.format = CaptureFormat::sigmf,
                                .sample_type = *type,
                                .sample_rate_hz = fields.number(global, "core:sample_rate"),
                                .description = SigmfFields::text(global, "core:description")},
                       .data = *data,
                       .metadata = std::move(*text)};
  if (layout.info.sample_rate_hz && *layout.info.sample_rate_hz <= 0 && !options.sample_rate_hz)
    fields.refuse(global["core:sample_rate"], "above 0");
  const std::int64_t channels = fields.count(global, "core:num_channels").value_or(1);
  if (channels < 1 || channels > kMostChannels) fields.refuse(global["core:num_channels"], "from 1 to 65536");
  const std::int64_t offset = fields.count(global, "core:offset").value_or(0);
  const std::int64_t trailing = fields.count(global, "core:trailing_bytes").value_or(0);
  const auto captures = read_captures(root["captures"], offset, fields);
  if (!fields.status) return fields.status.error();

  layout.info.channels = channels;
  place_captures(captures, std::max<std::int64_t>(data->size() - trailing, 0), layout);
  layout.index_offset = index_origin(root["annotations"], offset);
  read_annotations(root["annotations"], fields, layout);
  if (!fields.status) layout.warn("in an annotation, " + fields.status.error().message);

  if (!options.verify_hash) return layout;
  if (!global["core:sha512"].is_given()) return Error{"its metadata has no core:sha512 to verify"};
  if (const Status status = check_sha512(*data, global["core:sha512"].text, "the samples"); !status)
    return status.error();
  return layout;
}

}  // namespace warpglass::formats
