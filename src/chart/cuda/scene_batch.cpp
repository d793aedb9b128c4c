#include "chart/cuda/scene_batch.hpp"

#include <map>

#include "base/numbers.hpp"
#include "chart/cuda/kernels.hpp"

namespace warpglass::chart::cuda {
namespace {

// Enough pixels to fill a large GPU for far longer than a launch takes, and few enough to stay in its L2 cache.
constexpr double kPixelsAtOnce = 16 << 20;
constexpr std::size_t kMostScenesAtOnce = 256;
constexpr std::size_t kAlignment = 64;

// Places arrays one after another in a block whose address may not be known yet.
class Arena {
 public:
  Arena() = default;
  Arena(std::uint8_t* on_device, std::uint8_t* on_host) : on_device_(on_device), on_host_(on_host) {}

  template <class T>
  T* take(std::size_t count) {
    const std::size_t place = std::exchange(size_, size_ + rounded_up(count * sizeof(T), kAlignment));
    return on_device_ == nullptr ? nullptr : reinterpret_cast<T*>(on_device_ + place);
  }
  // Into the host's copy of the block.
  template <class T>
  const T* put(std::span<const T> values) {
    if (on_host_ != nullptr && !values.empty()) std::memcpy(on_host_ + size_, values.data(), values.size_bytes());
    return take<T>(values.size());
  }
  std::size_t size() const { return size_; }

 private:
  std::uint8_t* on_device_ = nullptr;
  std::uint8_t* on_host_ = nullptr;
  std::size_t size_ = 0;
};

class SceneBatch {
 public:
  SceneBatch(gpu::Stream& stream, std::span<const Scene> scenes, Format format)
      : stream_(stream), scenes_(scenes), format_(format) {
    const int width = scenes.front().width;
    const int height = scenes.front().height;
    job_.pictures = {.width = width, .height = height, .above = colour_above_picture(format == Format::webp)};
    // The room before each picture is also what the encoder may read after the one before.
    job_.pictures.stride = padding() + rounded_up(static_cast<std::size_t>(width) * height, kAlignment);
    job_.webp = format == Format::webp;
    job_.segment_length = job_.webp ? kWebpSegment : width;
    job_.segments = divided_up(width * height, job_.segment_length);
  }

  // Draws, and finds how long each file will be.
  Status draw_and_measure() {
    Arena inputs;
    Arena work;
    arrange(inputs, work);
    auto staged = stream_.pinned<std::uint8_t>(inputs.size());
    if (!staged) return staged.error();
    auto memory = stream_.scratch<std::uint8_t>(inputs.size() + work.size());
    if (!memory) return memory.error();
    auto total_bits = stream_.pinned<std::uint32_t>(scenes_.size());
    if (!total_bits) return total_bits.error();
    total_bits_ = *total_bits;
    job_.total_bits = total_bits_.data();
    work = {*memory + inputs.size(), nullptr};
    inputs = {*memory, staged->data()};
    arrange(inputs, work);

    const Pictures& pictures = job_.pictures;
    const auto most_shapes =
        std::ranges::max_element(scenes_, {}, [](const Scene& scene) { return scene.shapes.size(); });
    constexpr std::size_t kPainters = std::size_t{kTileWidth} * kTilesInBlock;
    stream_.upload(*memory, staged->data(), staged->size());
    stream_.launch(kBinShapes, {{divided_up<std::size_t>(touch_words(*most_shapes), 128), scenes_.size()}, {128}},
                   pictures);
    stream_.launch(kPaintTiles,
                   {{divided_up<std::size_t>(pictures.width, kPainters),
                     static_cast<std::size_t>(pictures.tiles_down()), scenes_.size()},
                    {kPainters},
                    kPainters * kColumnBytes},
                   pictures);
    stream_.launch(kMeasureSegments, for_each_segment(), job_);
    stream_.launch(kPlaceSegments, {{scenes_.size()}, {32}}, job_);
    return stream_.wait();
  }

  Result<std::vector<std::string>> write_files() {
    auto places = stream_.pinned<std::size_t>(scenes_.size());
    if (!places) return places.error();
    std::size_t words = 0;
    for (std::size_t index = 0; index < scenes_.size(); ++index) {
      (*places)[index] = std::exchange(words, words + divided_up(total_bits_[index], 32U));
    }
    auto output = stream_.scratch<std::uint32_t>(words);
    if (!output) return output.error();
    auto bits = stream_.pinned<std::uint32_t>(words);
    if (!bits) return bits.error();
    const std::size_t rows = job_.webp ? 0 : job_.segments;
    auto sums = stream_.pinned<RowSums>(std::max<std::size_t>(1, rows * scenes_.size()));
    if (!sums) return sums.error();

    job_.output = *output;
    stream_.upload(places_, places->data(), places->size_bytes());
    stream_.fill(*output, 0, bits->size_bytes());
    stream_.launch(kWriteSegments, for_each_segment(), job_);
    stream_.download(bits->data(), *output, bits->size_bytes());
    if (rows > 0) stream_.download(sums->data(), job_.sums, sums->size_bytes());
    if (const Status status = stream_.wait(); !status) return status.error();

    std::vector<std::string> files;
    BitWriter file;
    for (std::size_t index = 0; index < scenes_.size(); ++index) {
      const Codebook& codebook = scenes_[index].palette->codebook(format_);
      begin_file(codebook, job_.pictures.width, job_.pictures.height, file);
      file.append(reinterpret_cast<const std::uint8_t*>(&(*bits)[(*places)[index]]), total_bits_[index]);
      finish_file(codebook, job_.pictures.width, sums->subspan(index * rows, rows), file);
      files.emplace_back(file.view());
    }
    return files;
  }

 private:
  std::size_t padding() const { return rounded_up<std::size_t>(job_.pictures.width + 2 * kAlignment, kAlignment); }

  std::size_t touch_words(const Scene& scene) const {
    return divided_up<std::size_t>(scene.shapes.size(), 32) *
           (job_.pictures.tiles_across() + job_.pictures.tiles_down());
  }

  gpu::Launch for_each_segment() const {
    return {{divided_up<std::size_t>(job_.segments, kCodingThreads / 32), scenes_.size()}, {kCodingThreads}};
  }

  // Called once to measure the two blocks, and again to fill them.
  void arrange(Arena& inputs, Arena& work) {
    std::map<const Palette*, std::pair<const Colour*, const Code*>> tables;
    std::vector<DeviceScene> scenes;
    for (const Scene& scene : scenes_) {
      if (!tables.contains(scene.palette)) {
        tables[scene.palette] = {inputs.put(scene.palette->blends()),
                                 inputs.put<Code>(scene.palette->codebook(format_).codes)};
      }
      const auto [blends, codes] = tables[scene.palette];
      scenes.push_back({inputs.put<Shape>(scene.shapes),
                        static_cast<int>(scene.shapes.size()),
                        {inputs.put<std::uint8_t>(scene.cells), inputs.put<std::uint16_t>(scene.edges), blends},
                        codes,
                        work.take<std::uint32_t>(touch_words(scene))});
    }
    job_.pictures.scenes = inputs.put<DeviceScene>(scenes);
    work.take<Colour>(padding());
    job_.pictures.first = work.take<Colour>(job_.pictures.stride * scenes_.size());
    const std::size_t segments = job_.segments * scenes_.size();
    job_.starts = work.take<std::uint64_t>(segments * job_.segment_words());
    job_.word_bits = work.take<std::uint32_t>(segments * job_.segment_words());
    job_.bits = work.take<std::uint32_t>(segments);
    job_.sums = work.take<RowSums>(segments);
    job_.places = places_ = work.take<std::size_t>(scenes_.size());
  }

  gpu::Stream& stream_;
  std::span<const Scene> scenes_;
  Format format_;
  Coding job_{};
  std::size_t* places_ = nullptr;
  std::span<std::uint32_t> total_bits_;
};

}  // namespace

std::size_t scenes_at_once(double pixels) {
  return std::clamp<std::size_t>(static_cast<std::size_t>(kPixelsAtOnce / pixels), 1, kMostScenesAtOnce);
}

Result<std::vector<std::string>> render_scenes(const gpu::Device& device, std::span<const Scene> scenes,
                                               Format format) {
  if (scenes.empty()) return std::vector<std::string>{};
  auto stream = device.stream();
  if (!stream) return stream.error();
  SceneBatch batch{*stream, scenes, format};
  if (const Status status = batch.draw_and_measure(); !status) return status.error();
  return batch.write_files();
}

}  // namespace warpglass::chart::cuda
