#pragma once

// Recordings and other tools' traces. recording.h describes each field.

#include <chrono>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "warpglass/error.hpp"
#include "warpglass/recording.h"
#include "warpglass/view.hpp"

namespace warpglass {
inline namespace v1 {

struct Finding {
  std::string cause;
  std::optional<double> speedup;
  std::string summary;
  std::vector<std::string> evidence;
  std::string advice;
  std::string file;
  std::int64_t line = 0;
  std::string function;
  std::string kernel;
};

struct Kernel {
  std::string name;
  std::int64_t count = 0;
  std::chrono::nanoseconds total{};
  std::chrono::nanoseconds min{};
  std::chrono::nanoseconds median{};
  std::chrono::nanoseconds p95{};
  std::chrono::nanoseconds max{};
  std::map<std::string, double> counters;  // only those that were measured
};

struct Verdict {
  std::string summary;
  std::vector<Finding> findings;  // most important first
  std::vector<Kernel> kernels;    // most time first
  std::int64_t step_count = 0;    // 0 if nothing repeats
  std::chrono::nanoseconds step_mean{};
  std::int64_t lost_events = 0;
  bool is_truncated = false;
};

// One column of a table, which must outlive it. Asking for another type than it has throws.
class Column {
 public:
  Column(const warpglass_column& column, std::size_t size) : column_(&column), size_(size) {}

  std::string_view name() const { return column_->name; }
  std::size_t size() const { return size_; }
  bool has_integers() const { return column_->integers != nullptr; }
  bool has_reals() const { return column_->reals != nullptr; }
  bool has_text() const { return column_->codes != nullptr; }

  bool is_absent(std::size_t row) const {
    if (has_integers()) return column_->is_absent != nullptr && column_->is_absent[row] != 0;
    return has_reals() ? std::isnan(column_->reals[row]) : column_->codes[row] < 0;
  }
  // 0 where absent.
  View<std::int64_t> integers() const { return {held(column_->integers, "integers"), size_}; }
  // NaN where absent.
  View<double> reals() const { return {held(column_->reals, "reals"), size_}; }
  // Empty where absent.
  std::string_view text(std::size_t row) const {
    const std::int32_t code = held(column_->codes, "text")[row];
    return code < 0 ? "" : column_->labels[code];
  }

 private:
  template <class T>
  const T* held(const T* values, const char* type) const {
    if (!values) throw Error(WARPGLASS_BAD_INPUT, "the column " + std::string(name()) + " does not hold " + type);
    return values;
  }

  const warpglass_column* column_;
  std::size_t size_;
};

class Table {
 public:
  // Takes ownership.
  explicit Table(warpglass_table* table) : table_(table) {}

  std::size_t size() const { return table_->row_count; }
  std::vector<Column> columns() const& {
    std::vector<Column> all;
    for (const warpglass_column* column : View(table_->columns, table_->column_count))
      all.emplace_back(*column, size());
    return all;
  }
  Column operator[](std::string_view name) const& {
    for (const warpglass_column* column : View(table_->columns, table_->column_count)) {
      if (column->name == name) return {*column, size()};
    }
    throw Error(WARPGLASS_BAD_INPUT, "the table has no column " + std::string(name));
  }
  // The columns of a temporary would dangle.
  std::vector<Column> columns() const&& = delete;
  Column operator[](std::string_view name) const&& = delete;

 private:
  detail::Owned<warpglass_table, warpglass_table_free> table_;
};

// From the start of the recording.
struct RecordingOptions {
  std::chrono::nanoseconds from{};
  std::chrono::nanoseconds to{};  // 0 is its end
};

struct TextOptions {
  int width = 120;
  bool is_brief = false;
};

class Recording {
 public:
  explicit Recording(const std::string& path, const RecordingOptions& options = {})
      : Recording(merge({path}, options)) {}
  // Takes ownership.
  explicit Recording(warpglass_recording* recording) : recording_(recording) {}

  // Several files as one recording, such as those of a job's ranks.
  static Recording merge(const std::vector<std::string>& paths, const RecordingOptions& options = {}) {
    std::vector<const char*> names;
    names.reserve(paths.size());
    for (const std::string& path : paths) names.push_back(path.c_str());
    auto part = detail::default_options<warpglass_recording_options>();
    part.from_ns = options.from.count();
    part.to_ns = options.to.count();
    warpglass_recording* recording = nullptr;
    detail::check(warpglass_recording_open(names.data(), names.size(), &part, &recording));
    return Recording(recording);
  }

  Verdict verdict() const {
    const warpglass_verdict* found = nullptr;
    detail::check(warpglass_recording_verdict(handle(), &found));
    Verdict verdict;
    verdict.summary = found->summary;
    for (const auto* finding : View(found->findings, found->finding_count)) verdict.findings.push_back(copy(*finding));
    for (const auto* kernel : View(found->kernels, found->kernel_count)) verdict.kernels.push_back(copy(*kernel));
    verdict.step_count = found->step_count;
    verdict.step_mean = Nanoseconds(found->step_mean_ns);
    verdict.lost_events = found->lost_events;
    verdict.is_truncated = found->is_truncated != 0;
    return verdict;
  }

  std::string text(const TextOptions& options = {}) const { return report("text", options); }
  std::string json() const { return report("json", {}); }
  std::string html() const { return report("html", {}); }

  // "spans", "samples", "events", "allocations"... `columns` has commas between; by default it is all of them.
  Table table(const std::string& name, const std::string& columns = "") const {
    warpglass_table* table = nullptr;
    detail::check(warpglass_recording_table(handle(), name.c_str(), detail::or_null(columns), &table));
    return Table(table);
  }

  // As .warp, .json, .json.gz, .csv or .sqlite.
  void save(const std::string& path) const { detail::check(warpglass_recording_save(handle(), path.c_str())); }

  const warpglass_recording* handle() const { return recording_.get(); }

 private:
  using Nanoseconds = std::chrono::nanoseconds;

  static Finding copy(const warpglass_finding& from) {
    return {from.cause,   detail::unless_nan(from.speedup),
            from.summary, {from.evidence, from.evidence + from.evidence_count},
            from.advice,  from.file,
            from.line,    from.function,
            from.kernel};
  }

  static Kernel copy(const warpglass_kernel& from) {
    std::map<std::string, double> counters;
    for (std::size_t at = 0; at < from.counter_count; ++at) counters[from.counter_names[at]] = from.counter_values[at];
    return {from.name,
            from.count,
            Nanoseconds(from.total_ns),
            Nanoseconds(from.min_ns),
            Nanoseconds(from.median_ns),
            Nanoseconds(from.p95_ns),
            Nanoseconds(from.max_ns),
            std::move(counters)};
  }

  std::string report(const char* format, const TextOptions& layout) const {
    auto options = detail::default_options<warpglass_report_options>();
    options.format = format;
    options.width = layout.width;
    options.is_brief = layout.is_brief ? 1 : 0;
    return detail::bytes_from([&](auto* buffer) { return warpglass_recording_report(handle(), &options, buffer); });
  }

  detail::Owned<warpglass_recording, warpglass_recording_free> recording_;
};

}  // namespace v1
}  // namespace warpglass
