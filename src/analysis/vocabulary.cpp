#include "analysis/vocabulary.hpp"

#include <algorithm>

namespace warpglass {

Vocabulary::Meaning Vocabulary::read(std::string_view name) {
  return {.known = true,
          .communicates = contains_any(name, {"nccl", "rccl", "cross_device_reduce"}),
          .is_step = name.starts_with(kProfilerStep),
          .role = role_of_call(name),
          .copy = copy_kind_of(name)};
}

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::any_of(parts.begin(), parts.end(), [&](std::string_view part) { return contains(text, part); });
}

}  // namespace warpglass
