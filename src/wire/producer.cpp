#include "wire/producer.hpp"

namespace warpglass::wire {

bool Producer::Batch::counted(bool written) {
  if (!written) producer_.count_dropped(1);
  return written;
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
