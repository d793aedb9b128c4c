#include "signal/scan/levels.hpp"

#include <cmath>
#include <queue>
#include <utility>

#include "signal/scan/channel.hpp"

namespace warpglass::scan {
namespace {

constexpr double kMostCells = 1 << 15;
constexpr double kLeastPerCell = 3;       // independent samples
constexpr double kChangeEvidence = 16;    // in nats
constexpr double kDeepestSilence = 1e-9;  // of the mean power

// Merges neighbours, the pair that loses least likelihood first. Unlike splitting, it finds short pulses among many.
class CellMerger {
 public:
  CellMerger(WaveView cells, double independent_per_cell) : weight_(independent_per_cell) {
    const double silence = mean(cells) * kDeepestSilence + std::numeric_limits<float>::min();
    for (std::size_t at = 0; at < cells.size(); ++at) runs_.push_back({at + 1, at - 1, cells[at] + silence});
    for (std::size_t at = 0; at + 1 < cells.size(); ++at) offer(at);
    while (!offers_.empty()) {
      const Offer best = offers_.top();
      offers_.pop();
      Run& run = runs_[best.first];
      if (run.end == 0 || run.end == runs_.size() || runs_[run.end].end != best.end) continue;
      Run& next = runs_[run.end];
      run.sum += next.sum;
      run.end = std::exchange(next.end, 0);
      if (run.end < runs_.size()) runs_[run.end].before = best.first;
      if (run.end < runs_.size()) offer(best.first);
      if (best.first > 0) offer(run.before);
    }
  }

  std::vector<Level> levels() const {
    std::vector<Level> result;
    for (std::size_t at = 0; at < runs_.size(); at = runs_[at].end)
      result.push_back({{at, runs_[at].end}, runs_[at].sum / static_cast<double>(runs_[at].end - at)});
    return result;
  }

 private:
  // Kept at the index of its first cell.
  struct Run {
    std::size_t end;  // 0 once it has been merged into the one before
    std::size_t before;
    double sum;
  };
  struct Offer {
    double loss;
    std::size_t first;
    std::size_t end;

    bool operator<(const Offer& other) const { return loss > other.loss; }
  };

  void offer(std::size_t first) {
    const Run& left = runs_[first];
    const Run& right = runs_[left.end];
    const auto cost = [](double sum, std::size_t cells) {
      return static_cast<double>(cells) * std::log(sum / static_cast<double>(cells));
    };
    const double loss = weight_ * (cost(left.sum + right.sum, right.end - first) - cost(left.sum, left.end - first) -
                                   cost(right.sum, right.end - left.end));
    if (loss < kChangeEvidence) offers_.push({loss, first, right.end});
  }

  double weight_;
  std::vector<Run> runs_;
  std::priority_queue<Offer> offers_;
};

}  // namespace

std::vector<Level> find_levels(IqView samples, const Stretch& stretch, const Band& band) {
  const Channel channel = channel_of(stretch.of(samples), band, 1);
  const std::size_t cell = whole(std::max(kLeastPerCell / channel.width, length_of(channel.samples) / kMostCells));
  Wave cells(std::max<std::size_t>(channel.samples.size() / cell, 1));
  for (std::size_t at = 0; at < cells.size(); ++at) {
    const IqView part = IqView{channel.samples}.subspan(at * cell, std::min(cell, channel.samples.size()));
    cells[at] = static_cast<float>(mean_power(part) / (channel.width * channel.rate));
  }

  // The band's edges are never full, so its samples are a little less independent than its width says.
  std::vector<Level> levels = CellMerger{cells, 0.8 * static_cast<double>(cell) * channel.width}.levels();
  const auto sample_at = [&](std::size_t index) {
    return index == cells.size() ? stretch.end
                                 : stretch.first + whole(static_cast<double>(index * cell) / channel.rate);
  };
  for (Level& level : levels) level.stretch = {sample_at(level.stretch.first), sample_at(level.stretch.end)};
  return levels;
}

std::vector<Level> joined_within(const std::vector<Level>& levels, double factor) {
  std::vector<Level> joined;
  for (const Level& level : levels) {
    Level* last = joined.empty() ? nullptr : &joined.back();
    if (!last || last->stretch.end != level.stretch.first || level.density > factor * last->density ||
        last->density > factor * level.density) {
      joined.push_back(level);
      continue;
    }
    const Stretch both{last->stretch.first, level.stretch.end};
    *last = {both, (last->energy() + level.energy()) / static_cast<double>(both.size())};
  }
  return joined;
}

}  // namespace warpglass::scan
