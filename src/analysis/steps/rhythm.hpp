#pragma once

// Finds the repeating unit of a device's work from the order of its kernels alone.

#include <optional>
#include <span>

#include "analysis/vocabulary.hpp"

namespace warpglass {

// Picks out the work that a program does in every step: kernels, and uploads, of which a run counts as one. So does a
// graph launch. Downloads and sets are left out, since checkpoints and logging add those to some steps only.
class BeatFilter {
 public:
  explicit BeatFilter(const Vocabulary& words) : words_(words) {}

  bool is_beat(const Span& work);
  // Whether it is a later node of the graph launch that the latest beat began.
  bool continues_beat(const Span& work) const { return is_set(work.link) && work.link == link_; }

 private:
  const Vocabulary& words_;
  Link link_{};
  bool after_upload_ = false;
};

// No layer of a network has this many kernels.
inline constexpr std::size_t kBeatsOfAModel = 100;

struct Beat {
  Time start;
  Duration duration{};
  NameId name{};
  bool is_upload = false;
};

// A step ends with every `stride`th beat of one name.
struct Rhythm {
  NameId anchor{};
  Time from = Time::min();  // before which it does not count
  std::size_t stride = 1;
  std::size_t phase = 0;  // how many of them come before the first that ends a step
  std::size_t beats = 0;  // in a step
  // It updates weights or takes input, so it is no mere layer of a larger step.
  bool is_whole_step = false;
};

std::optional<Rhythm> find_rhythm(std::span<const Beat> beats, const Catalog& catalog);

}  // namespace warpglass
