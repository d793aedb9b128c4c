#include "analysis/steps/rhythm.hpp"

#include <algorithm>
#include <map>

#include "analysis/median.hpp"

namespace warpglass {
namespace {

// A beat weighs its time and its launch, so that neither many tiny kernels nor one long one decide alone.
constexpr double kLaunchSeconds = 5e-6;
constexpr double kLengthTolerance = 0.1;
constexpr std::size_t kLongestStride = 512;
constexpr std::size_t kGapsToFindStride = 2048;
constexpr double kStrideAdvantage = 1.1;
constexpr double kLeastCoverage = 0.3;
constexpr double kCoverageOfFewRepeats = 0.6;
constexpr double kNearBest = 0.85;
constexpr double kWholeStepCoverage = 0.5;
constexpr double kWholeStepRegularity = 0.75;
// A long cycle that is seen this seldom, and is mostly a stall, is an event in every so many steps.
constexpr std::size_t kFewRepeats = 8;
constexpr std::size_t kLeastStepsBetweenEvents = 4;
constexpr double kShortestStepSeconds = 1e-3;
constexpr double kStalledCycle = 1.15;
constexpr std::size_t kBeatsOfATrial = 3;

using Positions = std::vector<std::size_t>;

struct Candidate {
  Rhythm rhythm;
  double coverage = 0;    // the share of all work that lies in steps of the usual length
  double regularity = 0;  // the share of steps that have it, from the first that does to the last
  std::size_t repeats = 0;
  std::size_t strays = 0;   // steps of another length
  std::size_t last = 0;     // the position of the anchor's last beat
  std::size_t example = 0;  // where a usual step ends
  double seconds = 0;       // of a usual step
};

// The period of the gaps between one name's beats: 3 for A A A B A A A B.
std::size_t likely_stride(const Positions& at) {
  const std::size_t first = at.size() - std::min(at.size(), kGapsToFindStride);
  const auto gap = [&](std::size_t index) { return at[index + 1] - at[index]; };
  std::size_t best = 1;
  double best_share = 0;
  for (std::size_t stride = 1; stride <= kLongestStride && first + 3 * stride <= at.size() && best_share < 1;
       ++stride) {
    std::size_t equal = 0;
    const std::size_t pairs = at.size() - 1 - stride - first;
    for (std::size_t index = first; index < first + pairs; ++index) equal += gap(index) == gap(index + stride) ? 1 : 0;
    const double share = static_cast<double>(equal) / static_cast<double>(pairs);
    // Halving what does not match is a real gain; less comes by chance with the multiples of a period.
    if (stride == 1 || 1 - share < (1 - best_share) / 2) std::tie(best, best_share) = std::pair{stride, share};
  }
  return best;
}

class Search {
 public:
  Search(std::span<const Beat> beats, const Catalog& catalog) : beats_(beats) {
    for (std::size_t index = 0; index < beats.size(); ++index) {
      positions_[beats[index].name].push_back(index);
      weight_before_.push_back(weight_before_.back() + seconds(beats[index].duration) + kLaunchSeconds);
      uploads_before_.push_back(uploads_before_.back() + (beats[index].is_upload ? 1 : 0));
    }
    for (const auto& entry : positions_) {
      const std::string name = lowercased(catalog.text(entry.first));
      if (contains_any(name, {"adam", "sgd", "lambfunctor", "optimizer", "rmsprop", "adagrad", "multi_tensor_apply"})) {
        optimisers_.push_back(&entry.second);
      }
    }
  }

  std::vector<Candidate> candidates() const {
    std::vector<Candidate> all;
    for (const auto& [name, at] : positions_) {
      if (at.size() < 3) continue;
      const Candidate each = measure(name, at, 1);
      const std::size_t stride = likely_stride(at);
      const Candidate strided = stride > 1 ? measure(name, at, stride) : each;
      all.push_back(each);
      if (strided.coverage > kStrideAdvantage * each.coverage) all.push_back(strided);
    }
    return all;
  }

  bool has_upload(const Candidate& candidate) const {
    return uploads_before_[candidate.example + 1] > uploads_before_[candidate.example + 1 - candidate.rhythm.beats];
  }

  // An optimiser's own kernels repeat too, but they are then most of their unit.
  bool updates_weights(const Candidate& candidate) const {
    std::size_t updates = 0;
    for (const Positions* at : optimisers_) {
      updates += std::upper_bound(at->begin(), at->end(), candidate.example) -
                 std::upper_bound(at->begin(), at->end(), candidate.example - candidate.rhythm.beats);
    }
    return updates > 0 && 2 * updates < candidate.rhythm.beats;
  }

  // Two units in a row must show it, since a kernel that runs twice in a step may cut it into like halves.
  bool is_whole_step(const Candidate& candidate) const {
    Candidate earlier = candidate;
    if (earlier.example >= 2 * earlier.rhythm.beats) earlier.example -= earlier.rhythm.beats;
    const bool updates = updates_weights(candidate) && updates_weights(earlier);
    const bool takes_input = candidate.rhythm.beats >= kBeatsOfAModel && has_upload(candidate) && has_upload(earlier);
    return candidate.regularity >= kWholeStepRegularity && (updates || takes_input);
  }

  // Whether `cycle` is just `step` several times over, with a stall in one of them.
  bool is_occasional_event(const Candidate& cycle, const Candidate& step) const {
    const std::size_t steps = cycle.rhythm.beats / step.rhythm.beats;
    return cycle.repeats < kFewRepeats && steps >= kLeastStepsBetweenEvents && step.seconds >= kShortestStepSeconds &&
           has_upload(cycle) == has_upload(step) && !updates_weights(cycle) &&
           cycle.seconds > kStalledCycle * step.seconds * static_cast<double>(cycle.rhythm.beats) /
                               static_cast<double>(step.rhythm.beats);
  }

 private:
  double weight_of(std::size_t after, std::size_t last) const {
    return weight_before_[last + 1] - weight_before_[after + 1];
  }

  Candidate measure(NameId name, const Positions& at, std::size_t stride) const {
    const std::size_t phase = (at.size() - 1) % stride;
    std::vector<std::pair<std::size_t, double>> lengths;
    for (std::size_t index = phase + stride; index < at.size(); index += stride) {
      lengths.emplace_back(at[index] - at[index - stride], weight_of(at[index - stride], at[index]));
    }
    const auto usual = static_cast<double>(weighted_median_of(lengths));
    Candidate candidate{.rhythm = {.anchor = name, .stride = stride, .phase = phase}, .last = at.back()};
    std::vector<double> times;
    double weight = 0;
    std::size_t first_usual = at.size();
    std::size_t last_usual = 0;
    for (std::size_t index = phase + stride; index < at.size(); index += stride) {
      const std::size_t from = at[index - stride];
      const std::size_t to = at[index];
      if (std::abs(static_cast<double>(to - from) - usual) > kLengthTolerance * usual) continue;
      weight += weight_of(from, to);
      first_usual = std::min(first_usual, index);
      last_usual = index;
      times.push_back(seconds(beats_[to].start - beats_[from].start));
      if (static_cast<double>(to - from) == usual)
        std::tie(candidate.example, candidate.rhythm.beats) = std::pair{to, to - from};
    }
    candidate.repeats = times.size();
    candidate.strays = lengths.size() - times.size();
    candidate.seconds = median_of(times);
    // The step before the first anchor cannot be measured, and must not count against a long unit.
    const auto repeats = static_cast<double>(candidate.repeats);
    const double with_first = std::min(weight / repeats, weight_before_[at[phase] + 1]) + weight;
    // Start-up may use the anchor as it likes, but among the steps it must do little else than end them.
    const std::size_t cuts = (last_usual - first_usual) / stride + 1;
    candidate.regularity = repeats / static_cast<double>(cuts);
    const double coverage = with_first / weight_before_.back() * candidate.regularity;
    if (candidate.repeats >= (coverage < kCoverageOfFewRepeats ? kFewRepeats : 2)) candidate.coverage = coverage;
    return candidate;
  }

  std::span<const Beat> beats_;
  std::map<NameId, Positions> positions_;
  std::vector<double> weight_before_{0};
  std::vector<std::uint32_t> uploads_before_{0};
  std::vector<const Positions*> optimisers_;
};

// Of the units as long as `like`, one whose anchor has no other use, and that ends where the last step does.
Candidate best_placed(const std::vector<Candidate>& candidates, const Candidate& like) {
  const Candidate* best = &like;
  for (const Candidate& other : candidates) {
    const bool is_same = other.rhythm.beats == like.rhythm.beats && other.coverage >= kNearBest * like.coverage &&
                         other.repeats + 1 >= like.repeats && other.last < like.last + like.rhythm.beats;
    if (is_same && std::tie(best->strays, other.last) > std::tie(other.strays, best->last)) best = &other;
  }
  return *best;
}

std::optional<Candidate> best_unit(std::span<const Beat> beats, const Catalog& catalog) {
  const Search search{beats, catalog};
  std::vector<Candidate> candidates = search.candidates();
  double best = 0;
  for (const Candidate& candidate : candidates) best = std::max(best, candidate.coverage);
  if (best < kLeastCoverage) return std::nullopt;
  std::erase_if(candidates, [&](const Candidate& candidate) { return candidate.coverage < kWholeStepCoverage * best; });
  std::stable_sort(candidates.begin(), candidates.end(), [](const Candidate& a, const Candidate& b) {
    return std::tie(a.rhythm.beats, b.coverage) < std::tie(b.rhythm.beats, a.coverage);
  });

  // The shortest unit that is a step by itself, or else the longest that accounts for nearly all that any does.
  const Candidate* chosen = nullptr;
  for (const Candidate& candidate : candidates) {
    if (search.is_whole_step(candidate)) {
      Candidate unit = best_placed(candidates, candidate);
      unit.rhythm.is_whole_step = true;
      return unit;
    }
    if (candidate.coverage < kNearBest * best) continue;
    if (!chosen || candidate.rhythm.beats > chosen->rhythm.beats) chosen = &candidate;
  }
  const auto inner = std::find_if(candidates.rbegin(), candidates.rend(),
                                  [&](const Candidate& step) { return search.is_occasional_event(*chosen, step); });
  if (inner != candidates.rend()) chosen = &*inner;
  Candidate unit = best_placed(candidates, *chosen);
  unit.rhythm.is_whole_step = search.has_upload(*chosen);
  return unit;
}

}  // namespace

bool BeatFilter::is_beat(const Span& work) {
  if (work.kind == SpanKind::set || continues_beat(work)) return false;
  const bool is_copy = work.kind == SpanKind::copy;
  if (is_copy) {
    const CopyKind kind = words_.copy_kind(work);
    if (kind.direction != CopyDirection::host_to_device || kind.is_migration || after_upload_) return false;
  }
  after_upload_ = is_copy;
  link_ = work.link;
  return true;
}

std::optional<Rhythm> find_rhythm(std::span<const Beat> beats, const Catalog& catalog) {
  const auto unit = best_unit(beats, catalog);
  if (!unit || unit->rhythm.beats > kBeatsOfATrial) return unit ? std::optional{unit->rhythm} : std::nullopt;
  // An autotuner tries one kernel over and over, and in a short run that may outweigh the steps that follow.
  const std::span<const Beat> rest = beats.subspan(unit->example + 1);
  auto later = best_unit(rest, catalog);
  if (!later || later->repeats < kFewRepeats || later->rhythm.beats <= unit->rhythm.beats ||
      later->coverage < kNearBest)
    return unit->rhythm;
  later->rhythm.from = rest.front().start;
  return later->rhythm;
}

}  // namespace warpglass
