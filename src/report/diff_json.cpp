#include <span>

#include "report/diff_report.hpp"
#include "report/json_sections.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kMostKernels = 100;

Duration duration_of(double time) { return rounded_duration(time * 1e9); }
double percent_change(double ratio) { return (ratio - 1) * 100; }

void write_side(JsonWriter& json, std::string_view key, const ComparedSide& side) {
  json.object(key, [&] {
    json.array("files", [&] {
      for (const std::string& file : side.files) json.value(file);
    });
    json.text_or_null("device", side.device);
    json.field("steps", side.steps);
    json.field("mean_ms", side.seconds * 1e3);
  });
}

void write_change(JsonWriter& json, std::string_view name_key, const SpendingChange& change) {
  json.field(name_key, change.name);
  json.field("a_us", duration_of(change.a.seconds));
  json.field("b_us", duration_of(change.b.seconds));
  json.field("change_us", duration_of(change.seconds()));
}

void write_findings(JsonWriter& json, std::string_view key, const Comparison& comparison, bool in_a, bool in_b) {
  json.array(key, [&] {
    for (const FindingChange& change : comparison.findings) {
      if (change.a.has_value() != in_a || change.b.has_value() != in_b) continue;
      const Finding& finding = in_b ? *change.b : *change.a;
      json.object([&] {
        json.field("cause", name_of(finding.cause));
        json.field("a_speedup", in_a ? change.a->speedup : std::nullopt);
        json.field("b_speedup", in_b ? change.b->speedup : std::nullopt);
        json.field("summary", finding.summary);
        write_place(json, finding.where);
      });
    }
  });
}

void write_outcome(JsonWriter& json, const Comparison& comparison) {
  json.field("unit", comparison.by_step ? "step" : "run");
  json.field("direction", name_of(comparison.direction));
  json.field("change_pct", percent_change(comparison.ratio));
  const std::optional<RatioInterval>& interval = comparison.interval;
  json.field("change_low_pct", interval ? std::optional{percent_change(interval->low)} : std::nullopt);
  json.field("change_high_pct", interval ? std::optional{percent_change(interval->high)} : std::nullopt);
  json.field("speedup", 1 / comparison.ratio);
  if (!comparison.gate) return json.field("gate", std::nullopt);
  json.object("gate", [&] {
    json.field("limit_pct", comparison.gate->limit * 100);
    json.field("over_limit", comparison.gate->over_limit);
    json.field("passed", comparison.gate->passed);
  });
}

}  // namespace

std::string diff_json_report(const Comparison& comparison) {
  return json_object(
             [&](JsonWriter& json) {
               write_side(json, "a", comparison.a);
               write_side(json, "b", comparison.b);
               write_outcome(json, comparison);
               json.objects("parts", comparison.parts,
                            [&](const SpendingChange& change) { write_change(json, "name", change); });
               json.objects("idle", comparison.idle,
                            [&](const SpendingChange& change) { write_change(json, "cause", change); });
               const auto kernels =
                   std::span{comparison.kernels}.first(std::min(comparison.kernels.size(), kMostKernels));
               json.objects("kernels", kernels, [&](const SpendingChange& change) {
                 write_change(json, "name", change);
                 json.field("a_count", change.a.count);
                 json.field("b_count", change.b.count);
               });
               json.object("findings", [&] {
                 write_findings(json, "new", comparison, false, true);
                 write_findings(json, "gone", comparison, true, false);
                 write_findings(json, "both", comparison, true, true);
               });
               json.array("notes", [&] {
                 for (const std::string& note : comparison.notes) json.value(note);
               });
             },
             JsonWriter::Layout::indented) +
         '\n';
}

}  // namespace warpglass
