#include "formats/chrome/event.hpp"

#include <algorithm>

#include "formats/json/parser.hpp"

namespace warpglass::formats {
namespace {

constexpr JsonValue kEmptyList{.type = JsonValue::Type::array};

// For each kind and side, today's name comes first.
constexpr auto kCategories = std::to_array<Category>({
    {"cpu_op", SpanKind::op},
    {"cuda_runtime", SpanKind::call},
    {"kernel", SpanKind::kernel, true},
    {"python_function", SpanKind::frame},
    {"gpu_memcpy", SpanKind::copy, true},
    {"gpu_memset", SpanKind::set, true},
    {"user_annotation", SpanKind::range},
    {"gpu_user_annotation", SpanKind::range, true},
    {"cuda_sync", SpanKind::sync, true},
    {"cuda_driver", SpanKind::call},
    {"operator", SpanKind::op},
    {"runtime", SpanKind::call},
    {"memcpy", SpanKind::copy, true},
    {"memset", SpanKind::set, true},
    {"xpu_runtime", SpanKind::call},
    {"xpu_driver", SpanKind::call},
    {"privateuse1_runtime", SpanKind::call},
    {"privateuse1_driver", SpanKind::call},
    {"cuda_profiler_range", SpanKind::other, true},
});

bool equals_lowercase(std::string_view text, std::string_view lowercase) {
  return text.size() == lowercase.size() && std::equal(text.begin(), text.end(), lowercase.begin(), [](char a, char b) {
           return a == b || (a >= 'A' && a <= 'Z' && a - 'A' + 'a' == b);
         });
}

// Dimensions that are left out are 1.
std::array<std::int64_t, 3> dimensions_of(const JsonValue& list) {
  if (!list.holds_any()) return {};
  std::array<std::int64_t, 3> sizes{1, 1, 1};
  std::size_t axis = 0;
  for (const JsonValue& size : list) {
    if (axis < sizes.size()) sizes[axis++] = std::max<std::int64_t>(size.integer().value_or(0), 0);
  }
  return sizes;
}

}  // namespace

ChromeEvent::ChromeEvent(const JsonValue& object) {
  for (const JsonValue& member : object) {
    const std::string_view key = member.key;
    if (key == "ph") {
      phase = member.text.size() == 1 ? member.text[0] : '\0';
    } else if (key == "ts") {
      ts = &member;
    } else if (key == "pid") {
      pid = &member;
    } else if (key == "tid") {
      tid = &member;
    } else if (key == "cat") {
      category = member.text;
    } else if (key == "dur") {
      dur = &member;
    } else if (key == "name") {
      name = member.text;
    } else if (key == "args") {
      args = &member;
    }
  }
}

std::optional<Time> ChromeEvent::time() const {
  const auto since_zero = ts->microseconds();
  return since_zero ? std::optional{Time{*since_zero}} : std::nullopt;
}

Category category_named(std::string_view name) {
  for (const Category& category : kCategories) {
    if (equals_lowercase(name, category.name)) return category;
  }
  return {};
}

std::string_view category_for(SpanKind kind, bool on_device) {
  for (const Category& category : kCategories) {
    const bool either_side = kind != SpanKind::range && kind != SpanKind::other;
    if (category.kind == kind && (either_side || category.on_device == on_device)) return category.name;
  }
  return "other";
}

ShapeId intern_shape(Catalog& catalog, const JsonValue& args) {
  const JsonValue& grid = args["grid"];
  if (!grid) return {};
  const auto count = [&](std::string_view key) { return std::max<std::int64_t>(args[key].integer().value_or(0), 0); };
  return catalog.intern(LaunchShape{dimensions_of(grid), dimensions_of(args["block"]), count("registers per thread"),
                                    count("shared memory"), count("local memory per thread")});
}

NameId intern_inputs(Catalog& catalog, const JsonValue& args) {
  const JsonValue* sizes = &args["Input Dims"];
  if (!*sizes) sizes = &args["Input dims"];
  if (!sizes->holds_any()) return {};
  std::string text = "[";
  append_compact(text, *sizes);
  text += ',';
  const JsonValue& types = args["Input type"];
  append_compact(text, types.type == JsonValue::Type::array ? types : kEmptyList);
  return catalog.intern(text += ']');
}

std::optional<InputParts> split_inputs(std::string_view inputs) {
  constexpr int kDepthInEvent = 3;
  JsonParser parser;
  const JsonValue* list = parser.parse_text(inputs, kDepthInEvent);
  if (list == nullptr || !list->holds_any() || !(*list->begin()).holds_any()) return std::nullopt;
  std::vector<std::string> parts;
  for (const JsonValue& part : *list) append_compact(parts.emplace_back(), part);
  if (parts.size() != 2 || !parts[1].starts_with('[') || "[" + joined(parts, ",") + "]" != inputs) return std::nullopt;
  return InputParts{std::move(parts[0]), std::move(parts[1])};
}

}  // namespace warpglass::formats
