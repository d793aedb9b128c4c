#include "api/signal_plane.hpp"

#include "api/arena.hpp"
#include "api/boundary.hpp"

namespace warpglass::api {
namespace {

struct PublicPlane : Made<warpglass_plane> {
  const gpu::Device* holder = nullptr;
};

Result<float*> upload_cells(const gpu::Device& device, std::span<const float> cells, Arena& arena) {
  auto buffer = device.memory().take(cells.size_bytes());
  if (!buffer) return buffer.error();
  float* const uploaded = arena.keep(std::move(*buffer))->as<float>();
  auto stream = device.stream();
  if (!stream) return stream.error();
  stream->upload(uploaded, cells.data(), cells.size_bytes());
  const Status done = stream->wait();
  return done ? Result<float*>{uploaded} : done.error();
}

Result<warpglass_plane> public_plane(const SignalInput& input, const dsp::Ran& ran, const PlaneParts& parts,
                                     Arena& arena) {
  const bool is_in_place = input.gpu == nullptr || parts.values.is_on_gpu();
  const auto values =
      is_in_place ? arena.keep(parts.values)->cells().data() : upload_cells(*input.gpu, parts.values.cells(), arena);
  if (!values) return values.error().while_doing("leaving the result on the GPU");
  return warpglass_plane{.values = *values,
                         .rows = {parts.rows.first, parts.rows.step, parts.values.rows()},
                         .columns = {parts.columns.first, parts.columns.step, parts.values.columns()},
                         .is_on_gpu = input.gpu != nullptr,
                         .gpu = input.samples.gpu().value_or(0),
                         .ran_on_gpu = ran.device == dsp::Device::cuda,
                         .notice = arena.text(ran.notice)};
}

}  // namespace

dsp::Matrix matrix_of(std::vector<float> cells, std::size_t columns) {
  const auto owner = std::make_shared<std::vector<float>>(std::move(cells));
  return {owner->size() / columns, columns, {owner, owner->data()}};
}

Status hand_over_plane(const SignalInput& input, const dsp::Ran& ran, const PlaneParts& parts,
                       const std::optional<PlaneParts>& profile, warpglass_plane** plane) {
  auto made = std::make_unique<PublicPlane>();
  made->holder = input.gpu;
  const auto whole = public_plane(input, ran, parts, made->arena);
  if (!whole) return whole.error();
  static_cast<warpglass_plane&>(*made) = *whole;
  if (profile) {
    const auto beside = public_plane(input, ran, *profile, made->arena);
    if (!beside) return beside.error();
    made->profile = made->arena.keep(*beside);
  }
  *plane = made.release();
  return {};
}

}  // namespace warpglass::api

void warpglass_plane_free(warpglass_plane* plane) {
  const std::unique_ptr<warpglass::api::PublicPlane> made{static_cast<warpglass::api::PublicPlane*>(plane)};
  // The caller's kernels may still be reading what the pool would lend out again.
  if (made && made->holder) warpglass::api::guarded([&] { return made->holder->wait(); });
}
