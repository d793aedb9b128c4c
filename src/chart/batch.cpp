#include "chart/batch.hpp"

#include <mutex>

#include "base/numbers.hpp"
#include "base/parallel.hpp"
#include "chart/cpu/canvas.hpp"
#include "chart/cuda/scene_batch.hpp"
#include "chart/layout/workspace.hpp"

namespace warpglass::chart {
namespace {

// The CPU's figures are measured. The GPU's are estimates, from its memory traffic and its launches.
constexpr double kLayoutSeconds = 4e-5;
constexpr double kCpuSecondsPerPixel = 2e-10;
constexpr double kGpuSecondsPerPixel = 5e-12;
constexpr double kGpuHandlingSeconds = 1e-5;  // for each chart, on the host
constexpr double kGpuSecondsPerBatch = 2e-4;

struct BatchWorker {
  Workspace space;
  std::vector<Scene> scenes;
  Canvas canvas;
};

}  // namespace

struct BatchRenderer::Parts {
  // Calls work(task, the worker's memory) on every core.
  void share(std::size_t tasks, FunctionRef<void(std::size_t, BatchWorker&)> work) {
    const std::size_t count = worker_count(tasks, cores);
    if (workers.size() < count) workers.resize(count);
    parallel_for(tasks, count, [&](std::size_t task, std::size_t worker) {
      if (!workers[worker]) workers[worker] = std::make_unique<BatchWorker>();
      work(task, *workers[worker]);
    });
  }

  void on_cpu(std::span<const Chart> charts, const Options& options, std::span<Result<std::string>> pictures) {
    share(charts.size(), [&](std::size_t index, BatchWorker& worker) {
      if (worker.scenes.empty()) worker.scenes.resize(1);
      Scene& scene = worker.scenes.front();
      if (const Result<Geometry> laid_out = lay_out(worker.space, charts[index], options, scene); !laid_out) {
        pictures[index] = laid_out.error();
        return;
      }

      pictures[index] = std::string{worker.canvas.render(scene, options.format)};
    });
  }

  static Status group_on_gpu(const gpu::Device& device, BatchWorker& worker, std::span<const Chart> charts,
                             const Options& options, std::span<Result<std::string>> pictures) {
    if (worker.scenes.size() < charts.size()) worker.scenes.resize(charts.size());
    std::vector<std::size_t> good;
    for (std::size_t index = 0; index < charts.size(); ++index) {
      if (const auto laid_out = lay_out(worker.space, charts[index], options, worker.scenes[good.size()])) {
        good.push_back(index);
      } else {
        pictures[index] = laid_out.error();
      }
    }
    auto files = cuda::render_scenes(device, std::span{worker.scenes}.first(good.size()), options.format);
    if (!files) return files.error();
    for (std::size_t at = 0; at < good.size(); ++at) pictures[good[at]] = std::move((*files)[at]);
    return {};
  }

  // Each core lays out a group and hands it to a stream of its own, so the GPU draws some while others are laid out.
  Status on_gpu(const gpu::Device& device, std::span<const Chart> charts, const Options& options,
                std::span<Result<std::string>> pictures) {
    const std::size_t group = cuda::scenes_at_once(pixels_of(options.size));
    std::mutex mutex;
    Status outcome;
    share(divided_up(charts.size(), group), [&](std::size_t task, BatchWorker& worker) {
      if (const std::lock_guard lock{mutex}; !outcome) return;
      const std::size_t first = task * group;
      const std::size_t count = std::min(group, charts.size() - first);
      Status status =
          group_on_gpu(device, worker, charts.subspan(first, count), options, pictures.subspan(first, count));
      if (const std::lock_guard lock{mutex}; !status) outcome = std::move(status);
    });
    return outcome;
  }

  static double pixels_of(const Size& size) { return size.width * size.ratio * size.height * size.ratio; }

  gpu::Estimate estimate(std::size_t charts, const Size& size) const {
    const auto count = static_cast<double>(charts);
    const double pixels = pixels_of(size);
    const auto cpu_threads = static_cast<double>(worker_count(charts, cores));
    const auto gpu_threads = static_cast<double>(worker_count(divided_up(charts, cuda::scenes_at_once(pixels)), cores));
    return {count * (kLayoutSeconds + pixels * kCpuSecondsPerPixel) / cpu_threads,
            kGpuSecondsPerBatch +
                count * ((kLayoutSeconds + kGpuHandlingSeconds) / gpu_threads + pixels * kGpuSecondsPerPixel)};
  }

  gpu::Choice choice;
  std::size_t cores;
  std::vector<std::unique_ptr<BatchWorker>> workers;
};

BatchRenderer::BatchRenderer(gpu::Choice device, std::size_t cores) : parts_(new Parts{device, cores, {}}) {}
BatchRenderer::~BatchRenderer() = default;

Result<Batch> BatchRenderer::render(std::span<const Chart> charts, const Options& options) {
  if (const Status status = check(options.size); !status) return status.error();
  Batch batch;
  batch.pictures.resize(charts.size());
  auto placement = gpu::run_placed(
      parts_->choice, parts_->estimate(charts.size(), options.size),
      [&](std::span<const gpu::Device> devices) {
        return parts_->on_gpu(devices.front(), charts, options, batch.pictures);
      },
      [&] {
        parts_->on_cpu(charts, options, batch.pictures);
        return Status{};
      });
  if (!placement) return placement.error();
  batch.placement = std::move(*placement);
  return batch;
}

}  // namespace warpglass::chart
