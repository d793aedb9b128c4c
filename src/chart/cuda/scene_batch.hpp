#pragma once

#include <string>

#include "chart/draw/scene.hpp"
#include "gpu/device.hpp"

namespace warpglass::chart::cuda {

// How many pictures of this many pixels to give `render_scenes` at once.
std::size_t scenes_at_once(double pixels);

// Paints and encodes scenes of one size. Only the shapes go to the device, and only the coded bits come back.
Result<std::vector<std::string>> render_scenes(const gpu::Device& device, std::span<const Scene> scenes, Format format);

}  // namespace warpglass::chart::cuda
