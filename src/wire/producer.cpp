#include "wire/producer.hpp"

namespace warpglass::wire {

void Producer::attach(RingMemory memory) {
  Batch first = batch();
  ring_.emplace(std::move(memory));
  keys_.clear();
  ++attachments_;
  for (const auto& say_again : standing_) say_again(first);
}

void Producer::detach() {
  const std::scoped_lock lock{mutex_};
  ring_.reset();
}

void Producer::count_dropped(std::uint64_t events) {
  const std::scoped_lock lock{mutex_};
  if (ring_) ring_->state().dropped += events;
}

void Producer::set_unflushed_tracers(std::size_t count) {
  const std::scoped_lock lock{mutex_};
  if (ring_) ring_->state().unflushed_tracers = static_cast<std::uint32_t>(count);
}

bool Producer::Batch::counted(bool written) {
  if (!written) producer_.count_dropped(1);
  return written;
}

bool Producer::Batch::values(const Values& record, std::span<const char* const> names, const double* numbers) {
  // Numbering must not start anew within the record.
  if (producer_.keys_.size() + names.size() >= kMostNames) producer_.keys_.clear();
  std::vector<NamedValue> named;
  named.reserve(names.size());
  for (const char* name : names) {
    const auto key = key_of(name);
    if (!key) return counted(false);
    named.push_back({numbers[named.size()], *key});
  }
  const std::string_view bytes{reinterpret_cast<const char*>(named.data()), named.size() * sizeof(NamedValue)};
  return counted(write(record, bytes, Priority::event));
}

std::optional<NameKey> Producer::Batch::key_of(std::string_view name) {
  auto& keys = producer_.keys_;
  if (const auto found = keys.find(name); found != keys.end()) return found->second;
  if (keys.size() >= kMostNames) keys.clear();
  const auto key = static_cast<NameKey>(keys.size() + 1);
  if (!write(Name{key}, name, Priority::event)) return std::nullopt;
  return keys[std::string(name)] = key;
}

std::string join_texts(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const std::string_view part : parts) text.append(part).push_back('\0');
  return text;
}

}  // namespace warpglass::wire
