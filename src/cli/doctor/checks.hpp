#pragma once

#include <span>

#include "sensors/sysroot.hpp"

namespace warpglass::cli::doctor {

enum class Outcome : std::uint8_t { works, limited, broken, not_needed };
constexpr auto enum_names(Outcome) { return std::array{"works", "limited", "broken", "not-needed"}; }

struct Diagnosis {
  Outcome outcome{};
  std::string detail;
  std::string fix;
};

struct Patient {
  Sysroot root;
  MachineSnapshot machine;
};

// One layer of the product. It may call a driver, and so may never return.
struct Check {
  std::string_view name;
  std::string_view title;
  Diagnosis (*run)(const Patient&);
};
std::span<const Check> checks();

}  // namespace warpglass::cli::doctor
