#include "cli/top/view.hpp"

#include <algorithm>

namespace warpglass::top {
namespace {

constexpr int kRowsInPage = 8;
// A live graph starts at one column for each step, and a replay at its whole length.
constexpr int kZoomLevels = 7;

template <class Enum>
Enum cycled(Enum value, int by, std::size_t count) {
  return static_cast<Enum>((index_of(value) + count + by) % count);
}

void move(View& view, int by, const Model& model) {
  const int devices = static_cast<int>(model.now.machine.devices.size());
  if (view.tab != Tab::overview && view.tab != Tab::graphs) {
    view.scroll += by;
  } else if (devices > 0) {
    view.device = std::clamp(chosen_device(model, view) + by, 0, devices - 1);
  }
}

void open(View& view, Tab tab) {
  view.tab = view.tab == tab ? Tab::overview : tab;
  view.scroll = 0;
}

}  // namespace

int chosen_device(const Model& model, const View& view) {
  return std::min(view.device, static_cast<int>(model.now.machine.devices.size()) - 1);
}

View after(Action action, View view, const Model& model) {
  // clang-format off
  switch (action) {
    case Action::up:           move(view, -1, model); break;
    case Action::down:         move(view, 1, model); break;
    case Action::page_up:      view.scroll -= kRowsInPage; break;
    case Action::page_down:    view.scroll += kRowsInPage; break;
    case Action::next_tab:     open(view, cycled(view.tab, 1, index_of(Tab::help))); break;
    case Action::previous_tab: open(view, cycled(view.tab, -1, index_of(Tab::help))); break;
    case Action::details:      open(view, Tab::details); break;
    case Action::help:         open(view, Tab::help); break;
    case Action::back:         open(view, Tab::overview); break;
    case Action::reverse:      view.is_reversed = !view.is_reversed; break;
    case Action::filter:       view.is_filtered = !view.is_filtered; break;
    case Action::zoom_in:      ++view.zoom; break;
    case Action::zoom_out:     --view.zoom; break;
    case Action::sort:
      view.sort = cycled(view.sort, 1, enum_names(view.sort).size());
      view.is_reversed = false;
      break;
    default: break;
  }
  // clang-format on
  view.scroll = std::max(view.scroll, 0);
  view.zoom = model.replay ? std::clamp(view.zoom, 0, kZoomLevels) : std::clamp(view.zoom, -kZoomLevels, 0);
  return view;
}

}  // namespace warpglass::top
