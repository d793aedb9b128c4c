#pragma once

#include "cli/top/view.hpp"

namespace warpglass::top {

struct Frame {
  Canvas canvas;
  int most_scroll = 0;
};

// The whole screen, for any size. It depends on nothing but its arguments, the locale and the time zone.
Frame draw_frame(const Model& model, const View& view, Size size);
// For printing once: as high as its contents, with no keys, and with graphs only where there is a past to show.
Canvas draw_still(const Model& model, View view, int width);

}  // namespace warpglass::top
