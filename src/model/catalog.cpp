#include "model/catalog.hpp"

#include "base/numbers.hpp"
#include "model/sensor_table.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kBookkeepingBytesPerName = 128;
constexpr std::string_view kUnnamed = "(too many names)";

template <class Id, class Row>
std::optional<Id> intern_row(Table<Id, Row>& table, std::map<Row, Id>& ids, const Row& row, std::size_t most) {
  if (const auto found = ids.find(row); found != ids.end()) return found->second;
  if (ids.size() >= most) return std::nullopt;
  return ids[row] = table.add(row);
}

}  // namespace

NameId Catalog::intern(std::string_view text) {
  if (text.empty()) return {};
  if (const auto found = name_ids_.find(text); found != name_ids_.end()) return found->second;
  if (!is_valid_utf8(text)) {
    report({ProblemKind::repaired_text, 1, "names were not valid UTF-8; their bad bytes were replaced"});
    return intern(repaired_utf8(text));
  }
  if (name_bytes_ >= kMostNameBytes && text != kUnnamed) {
    report({ProblemKind::repaired_text, 1, "names were replaced, as they passed the limit of 256 MiB in all"});
    return intern(kUnnamed);
  }
  name_bytes_ += text.size() + kBookkeepingBytesPerName;
  return name_ids_[std::string(text)] = names.add({std::string(text)});
}

ShapeId Catalog::intern(const LaunchShape& shape) {
  if (const auto id = intern_row(shapes, shape_ids_, shape, kMostShapes)) return *id;
  report({ProblemKind::notice, 1, "launch shapes past the limit of 1,048,576 different ones were left out"});
  return {};
}

StackId Catalog::intern(const Stack& stack) {
  if (const auto id = intern_row(stacks, stack_ids_, stack, kMostStacks)) return *id;
  report({ProblemKind::notice, 1, "stack frames past the limit of 2,097,152 different ones were left out"});
  return stack.caller;
}

DeviceId Catalog::device_with_uuid(HostId host, std::string_view uuid, std::int64_t wanted_index) {
  const DeviceId known = devices.find([&](const Device& device) { return device.host == host && device.uuid == uuid; });
  if (is_set(known) && !uuid.empty()) return known;
  const auto has_wanted_index = [&](const Device& other) { return other.host == host && other.index == wanted_index; };
  while (is_set(devices.find(has_wanted_index))) ++wanted_index;
  return devices.add({.host = host, .index = wanted_index, .uuid = std::string(uuid)});
}

SeriesId Catalog::series_named(SourceId source, std::string_view name) {
  // Names that differ only in bad bytes become one, and must be one series.
  if (!is_valid_utf8(name)) return series_named(source, repaired_utf8(name));
  const auto [entry, is_new] = series_ids_.try_emplace({source, std::string(name)});
  if (!is_new) return entry->second;
  Series row{.source = source, .name = std::string(name)};
  if (const auto sensor = sensor_named(name)) {
    row.unit = info_of(*sensor).unit;
    row.kind = info_of(*sensor).kind;
  }
  return entry->second = series.add(std::move(row));
}

void Catalog::report(const Problem& problem) {
  Problem row{problem.kind, 0, repaired_utf8(problem.detail), repaired_utf8(problem.fix)};
  const auto is_same = [&](const Problem& other) { return other.kind == row.kind && other.detail == row.detail; };
  ProblemId id = problems.find(is_same);
  if (!is_set(id) && problems.id_limit() > kMostProblems) {
    row = {problem.kind, 0, "more of this kind, not listed one by one"};
    id = problems.find(is_same);
  }
  if (!is_set(id)) id = problems.add(row);
  add_saturating(problems.edit(id).count, problem.count);
}

std::int64_t Catalog::count_of(ProblemKind kind) const { return count_problems(problems, kind); }

}  // namespace warpglass
