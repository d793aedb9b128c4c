#pragma once

#include <memory>

#include "engine/debug/break_rule.hpp"
#include "engine/debug/desk.hpp"

namespace warpglass::debug {

class Debugger;
class Tap;

struct DebugOptions {
  std::vector<BreakRule> rules;
  Action action = Action::hold;
  // Where a page asks and looks. Without one nobody could end a hold, so it ends by itself once it has been told of.
  std::shared_ptr<Desk> desk;
  // Told of the first hits, holds and saves, in text that is fit for a terminal.
  std::function<void(const std::string&)> tell = [](const std::string&) {};

  bool is_wanted() const { return desk || !rules.empty(); }
};

}  // namespace warpglass::debug
