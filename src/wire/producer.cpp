#include "wire/producer.hpp"

namespace warpglass::wire {

void Producer::attach(RingMemory memory, Outlet outlet) {
  Batch first = batch_for(outlet);
  line_to(outlet).emplace(std::move(memory));
  ++changes_;
  for (const auto& say_again : standing_) say_again(first);
}

void Producer::detach(Outlet outlet) {
  const std::scoped_lock lock{mutex_};
  line_to(outlet).reset();
  ++changes_;
}

std::shared_ptr<LanePool> Producer::lanes_to(Outlet outlet) {
  const std::scoped_lock lock{mutex_};
  const std::optional<Line>& line = line_to(outlet);
  return line ? line->lanes() : nullptr;
}

void Producer::count_dropped(std::uint64_t events) {
  const std::scoped_lock lock{mutex_};
  for (const std::optional<Line>& line : lines_) {
    if (line) line->state().dropped += events;
  }
}

void Producer::set_unflushed_tracers(std::size_t count) {
  const std::scoped_lock lock{mutex_};
  for (const std::optional<Line>& line : lines_) {
    if (line) line->state().unflushed_tracers = static_cast<std::uint32_t>(count);
  }
}

bool Producer::Line::write_values(Clock clock, const Values& record, std::span<const char* const> names,
                                  const double* numbers) {
  // Numbering must not start anew within the record.
  if (keys_.size() + names.size() >= kMostNames) keys_.clear();
  std::vector<NamedValue> named;
  named.reserve(names.size());
  for (const char* name : names) {
    const auto key = key_of(name);
    if (!key) return false;
    named.push_back({numbers[named.size()], *key});
  }
  const std::string_view bytes{reinterpret_cast<const char*>(named.data()), named.size() * sizeof(NamedValue)};
  return write({Values::kType, clock}, &record, sizeof record, bytes, Priority::event);
}

std::optional<NameKey> Producer::Line::key_of(std::string_view name) {
  name = name.substr(0, kMostTextBytes);
  if (const auto found = keys_.find(name); found != keys_.end()) return found->second;
  if (keys_.size() >= kMostNames) keys_.clear();
  const Name record{static_cast<NameKey>(keys_.size() + 1)};
  if (!write({Name::kType}, &record, sizeof record, name, Priority::event)) return std::nullopt;
  return keys_[std::string(name)] = record.key;
}

std::string join_texts(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const std::string_view part : parts) text.append(part).push_back('\0');
  return text;
}

}  // namespace warpglass::wire
