#include "analysis/kernels/kernel_tally.hpp"

#include <algorithm>
#include <map>

#include "analysis/kernels/variation.hpp"
#include "base/numbers.hpp"

namespace warpglass {
namespace {

// Over all kernels. Launches of further shapes are summed as having none.
constexpr std::size_t kMostTalliedShapes = 1 << 16;
constexpr std::size_t kDurationsOfShape = 2048;
constexpr std::size_t kMostKeptDurations = 1 << 21;
constexpr double kNotableKernelShare = 0.02;  // of all kernel time

void add_to(Launches& sum, const Launches& part) {
  if (sum.count == 0 || part.longest.length() > sum.longest.length()) sum.longest = part.longest;
  sum.count += part.count;
  add_saturating(sum.total, part.total);
  add_saturating(sum.exposed, part.exposed);
  add_saturating(sum.alone, part.alone);
}

}  // namespace

std::size_t KernelTally::KeyHash::operator()(const Key& key) const noexcept {
  return (index_of(key.name) << 32) + (index_of(key.device) << 24) + index_of(key.shape);
}

KernelTally::OfShape& KernelTally::shape_for(Key key) {
  if (const auto found = shape_places_.find(key); found != shape_places_.end()) return shapes_[found->second];
  if (shapes_.size() >= kMostTalliedShapes && is_set(key.shape)) return shape_for({key.device, key.name, ShapeId{}});

  const auto [named, is_new] = name_places_.try_emplace(key.name, static_cast<std::uint32_t>(names_.size()));
  if (is_new) names_.push_back({.name = key.name, .durations = Distribution::one_of_many(names_.size())});
  const auto place = static_cast<std::uint32_t>(shapes_.size());
  names_[named->second].shapes.push_back(place);
  shape_places_.emplace(key, place);
  return shapes_.emplace_back(OfShape{.owner = named->second, .device = key.device, .shape = key.shape});
}

void KernelTally::add(const KernelRun& run) {
  OfShape& shape = shape_for({run.device, run.name, run.shape});
  add_to(shape.launches, {.count = 1,
                          .total = run.duration,
                          .exposed = run.exposed,
                          .alone = run.alone,
                          .longest = {run.start, run.start + run.duration}});
  add_saturating(total_, run.duration);
  if (finds_erratic_ && shape.first_durations.size() < kDurationsOfShape && kept_durations_ < kMostKeptDurations) {
    shape.first_durations.push_back(static_cast<float>(run.duration.count()));
    ++kept_durations_;
  }

  OfName& name = names_[shape.owner];
  name.durations.add(run.duration);
  name.overruns += run.cut > Duration{} ? 1 : 0;
  add_saturating(name.overrun_time, run.cut);
}

void KernelTally::add(const KernelTally& other) {
  for (const OfName& part : other.names_) {
    for (const std::uint32_t place : part.shapes) {
      const OfShape& shape = other.shapes_[place];
      add_to(shape_for({shape.device, part.name, shape.shape}).launches, shape.launches);
    }
    OfName& name = names_[name_places_.at(part.name)];
    name.durations.add(part.durations);
    name.overruns += part.overruns;
    add_saturating(name.overrun_time, part.overrun_time);
  }
  add_saturating(total_, other.total_);
}

Kernel KernelTally::kernel_of(const OfName& tally, const Catalog& catalog) const {
  Kernel kernel{.name = std::string{catalog.text(tally.name)},
                .traits = traits_of_kernel(catalog.text(tally.name)),
                .durations = tally.durations.statistics(),
                .overruns = tally.overruns,
                .overrun_time = tally.overrun_time};
  std::map<DeviceId, Duration> time_on;
  std::map<ShapeId, Launches> by_shape;
  for (const std::uint32_t place : tally.shapes) {
    const OfShape& part = shapes_[place];
    add_saturating(time_on[part.device], part.launches.total);
    Launches& launches = by_shape[part.shape];
    if (is_set(part.shape) && part.launches.total >= launches.total) {
      launches.shape = catalog.shapes[part.shape];
      launches.occupancy = theoretical_occupancy(*launches.shape, catalog.devices[part.device].limits);
    }
    add_to(launches, part.launches);
    if (fraction(part.launches.total, total_) >= kNotableKernelShare)
      launches.erratic_share = erratic_share(part.first_durations);
  }
  kernel.device = std::max_element(time_on.begin(), time_on.end(), [](const auto& a, const auto& b) {
                    return a.second < b.second;
                  })->first;
  for (const auto& entry : by_shape) kernel.launches.push_back(entry.second);
  std::stable_sort(kernel.launches.begin(), kernel.launches.end(),
                   [](const Launches& a, const Launches& b) { return a.total > b.total; });
  return kernel;
}

std::vector<Kernel> KernelTally::kernels(const Catalog& catalog, FunctionRef<void(NameId, Kernel&)> complete) const {
  std::vector<const OfName*> order;
  order.reserve(names_.size());
  for (const OfName& tally : names_) order.push_back(&tally);
  std::sort(order.begin(), order.end(), [&](const OfName* a, const OfName* b) {
    return std::pair{b->durations.total(), catalog.text(a->name)} <
           std::pair{a->durations.total(), catalog.text(b->name)};
  });

  std::vector<Kernel> kernels;
  kernels.reserve(order.size());
  for (const OfName* tally : order) complete(tally->name, kernels.emplace_back(kernel_of(*tally, catalog)));
  return kernels;
}

}  // namespace warpglass
