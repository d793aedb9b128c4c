#include "capture/training_writer.hpp"

#include <cmath>

#include "model/training.hpp"

namespace warpglass {

SeriesId TrainingWriter::series_named(std::string_view name) {
  if (const auto known = series_.find(name); known != series_.end()) return known->second;
  Catalog& catalog = sink_.catalog();
  if (name.empty() || name.size() > kLongestName || series_.size() >= kMostSeries) {
    catalog.report({ProblemKind::discarded_samples, 1,
                    "logged values were left out: a process may have 4,096 names, of 1 to 256 bytes each"});
    return {};
  }
  if (!is_set(source_)) {
    source_ = catalog.sources.add(
        {.name = std::string(kTrainingSource), .process = process_, .method = "logged by the program"});
  }
  return series_[std::string(name)] = catalog.series_named(source_, name);
}

// A NaN would read as absent, and a run that diverges is just what its user wants to see.
void TrainingWriter::add(Time time, TrackId thread, std::span<const SeriesValue> values) {
  Catalog& catalog = sink_.catalog();
  if (!coverage_) coverage_.emplace(catalog, source_, time).start(time);
  Sample sample{.start = time, .source = source_};
  double nonfinite = 0;
  for (const SeriesValue& reading : values) {
    if (std::isfinite(reading.value)) {
      sample.values.push_back(reading);
    } else if (++nonfinite == 1) {
      const char* const what = std::isnan(reading.value) ? " is nan" : " is infinite";
      sink_.add(Event{time, thread, catalog.intern(catalog.series[reading.series].name + what)});
    }
  }
  if (nonfinite > 0) sample.values.push_back({catalog.series_named(source_, kNonFiniteSeries), nonfinite});
  sink_.add(sample);
}

void TrainingWriter::describe(const wire::ModelPart& part, std::string_view text) {
  if (part.total > wire::ModelPart::kMostBytes) return;
  if (models_.size() >= wire::ModelPart::kMostModels && !models_.contains(part.model)) return;
  Model& model = models_[part.model];
  if (part.offset == 0) model.json.clear();
  // A part before this one found no room, and was counted as dropped.
  if (part.offset != model.json.size() || part.offset + text.size() > part.total) return;
  model.json += text;
  if (model.json.size() < part.total) return;
  auto& sources = sink_.catalog().sources;
  if (!is_set(model.source)) model.source = sources.add({.name = std::string(kTopologySource), .process = process_});
  sources.edit(model.source).method = repaired_utf8(std::exchange(model.json, {}));
}

void TrainingWriter::set_on(bool on, Time time) {
  if (coverage_) on ? coverage_->start(time) : coverage_->pause(time);
}

void TrainingWriter::extend(Time time) {
  if (coverage_) coverage_->extend(time);
}

}  // namespace warpglass
