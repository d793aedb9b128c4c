#include "api/mark_names.hpp"

#include <pthread.h>

#include <array>
#include <atomic>
#include <mutex>
#include <unordered_map>

#include "base/text.hpp"
#include "wire/records.hpp"

namespace warpglass::api {
namespace {

constexpr warpglass_name kOverflowName = 0;

// Never destroyed, since threads may still use their names while the program exits.
struct MarkNames {
  std::mutex mutex;
  std::unordered_map<std::string, warpglass_name, TextHash, std::equal_to<>> numbers;
};

std::array<std::atomic<const char*>, 1 << 16> mark_texts;

MarkNames& mark_names() {
  static MarkNames* const names = [] {
    const auto unlock = [] { mark_names().mutex.unlock(); };
    auto* const made = new MarkNames;
    pthread_atfork([] { mark_names().mutex.lock(); }, unlock, unlock);
    return made;
  }();
  return *names;
}

warpglass_name number_of_name(std::string_view text) {
  MarkNames& names = mark_names();
  const std::scoped_lock lock{names.mutex};
  if (const auto known = names.numbers.find(text); known != names.numbers.end()) return known->second;
  const auto number = static_cast<warpglass_name>(names.numbers.size() + 1);
  if (number == mark_texts.size()) return kOverflowName;
  mark_texts[number] = names.numbers.emplace(text, number).first->first.c_str();
  return number;
}

}  // namespace

const char* text_of_name(warpglass_name name) noexcept {
  if (name == kOverflowName) return "(too many names)";
  const char* const text = name < mark_texts.size() ? mark_texts[name].load(std::memory_order_acquire) : nullptr;
  return text ? text : "";
}

}  // namespace warpglass::api

warpglass_name warpglass_name_of(const char* text) {
  try {
    return warpglass::api::number_of_name(
        std::string_view{text ? text : ""}.substr(0, warpglass::wire::kMostTextBytes));
  } catch (...) {
    return warpglass::api::kOverflowName;
  }
}
