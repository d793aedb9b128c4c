#pragma once

#include "cli/top/model.hpp"

namespace warpglass::top {

enum class Tab : std::uint8_t { overview, graphs, processes, details, help };
constexpr auto enum_names(Tab) { return std::array{"overview", "graphs", "processes", "details", "help"}; }

enum class SortKey : std::uint8_t { memory, busy, device, pid, user, command };
constexpr auto enum_names(SortKey) { return std::array{"memory", "busy", "device", "pid", "user", "command"}; }

// What the user has chosen to look at.
struct View {
  Tab tab = Tab::overview;
  int device = 0;
  int scroll = 0;
  SortKey sort = SortKey::memory;
  bool is_reversed = false;
  bool is_filtered = false;  // to the chosen device's processes
  int zoom = 0;              // each level halves the time that the graphs span
  bool ascii = false;
  bool shows_past = true;
};

// The scroll position may come out too far; a frame says how far it can go.
View after(Action action, View view, const Model& model);

// The view's device, or the last one when that has gone. There must be one.
int chosen_device(const Model& model, const View& view);

}  // namespace warpglass::top
