#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "chart/chart.hpp"
#include "chart/options.hpp"

namespace warpglass::chart {

// Where the data lies in a picture: what a client needs to pan, zoom and place a crosshair.
struct Geometry {
  // The plot's rectangle, in CSS pixels.
  double left = 0;
  double top = 0;
  double width = 0;
  double height = 0;
  Range x;           // at its left and right edges; give it back as View::x to keep the view
  Range y;           // at its bottom and top edges
  int decimals = 0;  // of the prices on a chart of candles
};

struct Frame {
  std::string_view bytes;  // the whole file
  int width = 0;           // in the picture's own pixels
  int height = 0;
  Geometry geometry;  // of a sheet's last panel
};

// Draws and encodes on the calling thread. It keeps its buffers and glyphs, so a frame like the last one allocates
// nothing. One thread may use it at a time.
class Renderer {
 public:
  Renderer();
  Renderer(Renderer&&) noexcept;
  Renderer& operator=(Renderer&&) noexcept;
  ~Renderer();

  // The frame's bytes last until the next call.
  Result<Frame> render(const Chart& chart, const Options& options = {});
  Result<Frame> render(const Sheet& sheet, const Options& options = {});

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

// For a single picture.
Result<std::string> render(const Chart& chart, const Options& options = {});
Result<std::string> render(const Sheet& sheet, const Options& options = {});

}  // namespace warpglass::chart
