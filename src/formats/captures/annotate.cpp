#include "formats/captures/annotate.hpp"

#include <fmt/core.h>

#include <set>
#include <tuple>

#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "formats/captures/sigmf.hpp"

namespace warpglass::formats {
namespace {

constexpr std::string_view kExtensionEntry = R"({"name": "warpglass", "version": "1.0.0", "optional": true})";

// A value that can be edited. Numbers keep their digits, so that none is rounded on the way through.
struct MetadataNode {
  JsonValue::Type type = JsonValue::Type::missing;
  std::string key;
  std::string text;
  std::vector<MetadataNode> items;

  static MetadataNode of(const JsonValue& value) {
    MetadataNode node{value.type, std::string{value.key}, std::string{value.text}};
    for (const JsonValue& item : value) node.items.push_back(of(item));
    return node;
  }

  static MetadataNode parsed(std::string_view json) {
    JsonParser parser;
    const JsonValue* value = parser.parse_text(json);
    return value ? of(*value) : MetadataNode{};
  }

  // Adds the member when it is missing, and makes it the given type when it is null or the like.
  MetadataNode& member(std::string_view name, JsonValue::Type wanted) {
    auto found = std::find_if(items.begin(), items.end(), [&](const MetadataNode& item) { return item.key == name; });
    if (found == items.end()) found = items.insert(found, {.key = std::string{name}});
    if (found->items.empty()) found->type = wanted;
    return *found;
  }

  std::string_view text_of(std::string_view name) const {
    const auto found =
        std::find_if(items.begin(), items.end(), [&](const MetadataNode& item) { return item.key == name; });
    return found == items.end() ? std::string_view{} : found->text;
  }

  std::int64_t start() const { return JsonValue{.text = text_of("core:sample_start")}.integer().value_or(0); }

  void write(std::string& out, std::size_t depth) const {
    if (type == JsonValue::Type::string) return JsonWriter{out}.value(text);
    if (type != JsonValue::Type::object && type != JsonValue::Type::array) {
      out += text.empty() ? "null" : text;
      return;
    }
    const bool is_object = type == JsonValue::Type::object;
    out += is_object ? '{' : '[';
    for (const MetadataNode& item : items) {
      out += &item == items.data() ? "\n" : ",\n";
      out.append(4 * (depth + 1), ' ');
      if (is_object) {
        JsonWriter{out}.value(item.key);
        out += ": ";
      }
      item.write(out, depth + 1);
    }
    if (!items.empty()) out.append(1, '\n').append(4 * depth, ' ');
    out += is_object ? '}' : ']';
  }
};

// Describes a raw, WAV or BLUE file as a non-conforming dataset.
Result<std::string> metadata_for(const CaptureLayout& layout) {
  const CaptureInfo& info = layout.info;
  if (!sigmf_sample_type(info.sample_type.name()))
    return Error{fmt::format("SigMF has no datatype for {}-bit integers", info.sample_type.bits),
                 "write .json instead"};
  const std::int64_t header = layout.extents[0].offset;
  const std::int64_t trailing = layout.data.size() - header - info.samples * layout.frame_bytes();
  return json_object([&](JsonWriter& json) {
    json.object("global", [&] {
      json.field("core:datatype", info.sample_type.name());
      json.field("core:version", "1.2.0");
      if (info.sample_rate_hz) json.field("core:sample_rate", info.sample_rate_hz);
      if (info.channels > 1) json.field("core:num_channels", info.channels);
      if (trailing > 0) json.field("core:trailing_bytes", trailing);
    });
    json.objects("captures", info.segments, [&](const CaptureSegment& segment) {
      json.field("core:sample_start", 0);
      if (header > 0) json.field("core:header_bytes", header);
      if (segment.center_hz) json.field("core:frequency", segment.center_hz);
      if (segment.started.ends_with('Z')) json.field("core:datetime", segment.started);
    });
  });
}

MetadataNode node_of(const NewAnnotation& annotation, std::int64_t index_offset) {
  const Annotation& core = annotation.core;
  std::string text;
  JsonWriter json{text};
  json.object([&] {
    json.field("core:sample_start", static_cast<std::uint64_t>(core.samples.first) + index_offset);
    json.field("core:sample_count", core.samples.count);
    if (core.lower_hz && core.upper_hz) {
      json.field("core:freq_lower_edge", core.lower_hz);
      json.field("core:freq_upper_edge", core.upper_hz);
    }
    json.field("core:label", core.label);
    json.field("core:comment", core.comment);
    json.field("core:generator", "warpglass");
    for (const auto& [name, value] : annotation.measures) json.field("warpglass:" + name, value);
  });
  return MetadataNode::parsed(text);
}

// Nothing is ever taken out, since someone may have corrected what an earlier scan wrote.
std::size_t add_annotations(MetadataNode& root, const std::vector<NewAnnotation>& annotations,
                            std::int64_t index_offset) {
  std::vector<MetadataNode>& list = root.member("annotations", JsonValue::Type::array).items;
  const auto identity = [](const MetadataNode& node) {
    return fmt::format("{} {} {} {}", node.start(), node.text_of("core:sample_count"),
                       node.text_of("core:freq_lower_edge"), node.text_of("core:generator"));
  };
  std::set<std::string> present;
  for (const MetadataNode& node : list) present.insert(identity(node));
  const std::size_t before = list.size();
  for (const NewAnnotation& annotation : annotations) {
    MetadataNode node = node_of(annotation, index_offset);
    if (!present.contains(identity(node))) list.push_back(std::move(node));
  }
  std::stable_sort(list.begin(), list.end(),
                   [](const MetadataNode& a, const MetadataNode& b) { return a.start() < b.start(); });
  return list.size() - before;
}

void declare_extension(MetadataNode& global) {
  MetadataNode& extensions = global.member("core:extensions", JsonValue::Type::array);
  const bool is_declared = std::any_of(extensions.items.begin(), extensions.items.end(), [](const MetadataNode& item) {
    return item.text_of("name") == "warpglass" || item.key == "warpglass";
  });
  if (is_declared) return;
  // Before version 1.0 the list was an object of names and versions.
  extensions.items.push_back(extensions.type == JsonValue::Type::array
                                 ? MetadataNode::parsed(kExtensionEntry)
                                 : MetadataNode{JsonValue::Type::string, "warpglass", "optional"});
}

}  // namespace

Result<std::string> metadata_path_of(const Capture& capture) {
  const CaptureLayout& layout = capture.layout();
  if (!layout.metadata_path.empty()) return layout.metadata_path;
  if (layout.data_path.empty()) {
    return Error{"an archive, a compressed file or a pipe cannot be annotated where it lies",
                 "write the metadata with -o NAME.sigmf-meta"};
  }
  const std::string_view name = file_name_of(layout.data_path);
  const std::size_t suffix = name.size() - std::min(name.rfind('.'), name.size());
  return layout.data_path.substr(0, layout.data_path.size() - suffix) + std::string{kSigmfMeta};
}

Result<AnnotatedMetadata> annotated_metadata(const Capture& capture, const std::string& path,
                                             const std::vector<NewAnnotation>& annotations) {
  const std::string base = path.substr(0, path.size() - kSigmfMeta.size());
  const std::string& data_path = capture.layout().data_path;
  CaptureLayout layout = capture.layout();
  if (const auto there = read_file(path, 1); there && !there->empty()) {
    auto existing = read_sigmf_pair(base, {});
    if (!existing || data_path.empty() || real_path(existing->data_path) != real_path(data_path))
      return Error{path + " exists, and does not describe these samples", "choose another name with -o"};
    layout = std::move(*existing);
  }
  const auto text = layout.metadata.empty() ? metadata_for(layout) : layout.metadata;
  if (!text) return text.error();

  AnnotatedMetadata result;
  MetadataNode root = MetadataNode::parsed(trimmed(*text));
  result.added = add_annotations(root, annotations, layout.index_offset);
  MetadataNode& global = root.member("global", JsonValue::Type::object);
  if (result.added > 0) declare_extension(global);
  const std::string usual_name = std::string{file_name_of(base)} + std::string{kSigmfData};
  const std::string data_name = data_path.empty() ? usual_name : std::string{file_name_of(data_path)};
  if (data_name != usual_name) global.member("core:dataset", JsonValue::Type::string).text = data_name;
  if (data_path.empty() || real_path(directory_of(data_path)) != real_path(directory_of(path)))
    result.warnings.push_back({"the samples are not beside " + path, "to open it, put them there as " + data_name});
  root.write(result.json, 0);
  result.json += '\n';
  return result;
}

}  // namespace warpglass::formats
