#include "chart/renderer.hpp"

#include "chart/cpu/canvas.hpp"
#include "chart/layout/workspace.hpp"

namespace warpglass::chart {
namespace {

template <class Subject>
Result<std::string> render_once(const Subject& subject, const Options& options) {
  Renderer renderer;
  const Result<Frame> frame = renderer.render(subject, options);
  return frame ? Result<std::string>{std::string{frame->bytes}} : frame.error();
}

}  // namespace

struct Renderer::Parts {
  template <class Subject>
  Result<Frame> render(const Subject& subject, const Options& options) {
    const Result<Geometry> geometry = lay_out(space, subject, options, scene);
    if (!geometry) return geometry.error();

    return Frame{canvas.render(scene, options.format), scene.width, scene.height, *geometry};
  }

  Workspace space;
  Scene scene;
  Canvas canvas;
};

Renderer::Renderer() : parts_(std::make_unique<Parts>()) {}
Renderer::Renderer(Renderer&&) noexcept = default;
Renderer& Renderer::operator=(Renderer&&) noexcept = default;
Renderer::~Renderer() = default;

Result<Frame> Renderer::render(const Chart& chart, const Options& options) { return parts_->render(chart, options); }
Result<Frame> Renderer::render(const Sheet& sheet, const Options& options) { return parts_->render(sheet, options); }

Result<std::string> render(const Chart& chart, const Options& options) { return render_once(chart, options); }
Result<std::string> render(const Sheet& sheet, const Options& options) { return render_once(sheet, options); }

}  // namespace warpglass::chart
