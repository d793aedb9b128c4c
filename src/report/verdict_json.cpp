#include "report/json_sections.hpp"

namespace warpglass {
namespace {

double milliseconds(Duration duration) { return static_cast<double>(duration.count()) / 1e6; }

void write_range(JsonWriter& json, std::string_view key, const std::optional<TimeRange>& range, Time origin) {
  if (!range) return json.field(key, std::nullopt);
  json.object(key, [&] {
    json.field("from_us", range->start - origin);
    json.field("to_us", range->end - origin);
  });
}

void write_finding(JsonWriter& json, const Finding& finding, const Analysis& analysis) {
  json.field("cause", name_of(finding.cause));
  json.field("speedup", finding.speedup);
  json.field("summary", finding.summary);
  json.array("evidence", [&] {
    for (const std::string& evidence : finding.evidence) json.value(evidence);
  });
  json.field("advice", finding.advice);
  write_place(json, finding.where);
  write_device_reference(json, "device", analysis.totals, finding.device);
  json.text_or_null("kernel", finding.kernel);
  write_range(json, "example", finding.example, analysis.origin);
}

void write_change(JsonWriter& json, const std::optional<StepChange>& change, Time origin) {
  if (!change) return json.field("change", std::nullopt);
  json.object("change", [&] {
    json.field("step", change->step);
    json.field("at_us", change->after.range.start - origin);
    json.field("before_ms", milliseconds(change->before.duration));
    json.field("after_ms", milliseconds(change->after.duration));
    json.field("why", explain(*change));
  });
}

void write_steps(JsonWriter& json, const Steps& steps, Time origin) {
  json.field("count", steps.count);
  json.field("mean_ms", milliseconds(steps.times.mean));
  json.field("min_ms", milliseconds(steps.times.min));
  json.field("p50_ms", milliseconds(steps.times.median));
  json.field("p95_ms", milliseconds(steps.times.p95));
  json.field("p99_ms", milliseconds(steps.times.p99));
  json.field("max_ms", milliseconds(steps.times.max));
  json.field("drift_pct", steps.drift ? std::optional{100 * *steps.drift} : std::nullopt);
  json.field("outliers", steps.outliers);
  json.field("pauses", steps.pauses.size());
  json.field("warm_up", steps.warm_up);
  json.field("part_cycle", steps.part_cycle);
  json.field("uncovered", steps.uncovered);
  json.text_or_null("range", steps.range_name);
  json.objects("kinds", steps.kinds, [&](const StepKind& kind) {
    json.field("count", kind.count);
    json.field("mean_ms", milliseconds(kind.mean));
    json.field("kernels", kind.kernels);
  });
  write_change(json, steps.change, origin);
}

void write_judged(JsonWriter& json, const Judged& judged, const Analysis& analysis) {
  write_device_reference(json, "device", analysis.totals, judged.device);
  json.field("from_us", judged.range.start - analysis.origin);
  json.field("to_us", judged.range.end - analysis.origin);
  write_time_account(json, judged.time);
  json.array("idle_causes", [&] {
    const IdleFacts* idle = analysis.idle_on(judged.device);
    if (!idle) return;
    idle->idle.for_each([&](IdleCause cause, const IdleShare& share) {
      if (share.time == Duration{}) return;
      json.object([&] {
        json.field("cause", name_of(cause));
        json.field("idle_us", share.time);
        json.field("gaps", share.gaps);
        write_place(json, share.where);
      });
    });
  });
}

void write_growth(JsonWriter& json, const MemoryGrowth& growth) {
  const auto left = growth.time_to_exhaustion();
  json.field("bytes_per_step", growth.bytes_per_step);
  json.field("bytes_per_second", growth.bytes_per_second);
  json.field("seconds_to_exhaustion", left ? std::optional{seconds(*left)} : std::nullopt);
}

template <class Value, class Fields>
void object_or_null(JsonWriter& json, std::string_view key, const std::optional<Value>& value, Fields&& fields) {
  value ? json.object(key, [&] { fields(*value); }) : json.field(key, std::nullopt);
}

}  // namespace

void write_verdict(JsonWriter& json, const Analysis& analysis) {
  json.field("verdict", analysis.verdict);
  json.objects("findings", analysis.findings, [&](const Finding& finding) { write_finding(json, finding, analysis); });
  json.objects("unchecked", analysis.unchecked.causes, [&](Cause cause) {
    json.field("cause", name_of(cause));
    json.field("why", analysis.unchecked.why);
  });
  write_range(json, "extent", analysis.totals.extent, analysis.origin);
  object_or_null(json, "steps", analysis.steps, [&](const Steps& steps) { write_steps(json, steps, analysis.origin); });
  object_or_null(json, "steady", analysis.judged, [&](const Judged& judged) { write_judged(json, judged, analysis); });
  object_or_null(json, "memory_growth", analysis.growth,
                 [&](const MemoryGrowth& growth) { write_growth(json, growth); });
  object_or_null(json, "tracing_cost", analysis.tracing_cost, [&](const TracingCost& cost) {
    json.field("least_pct", 100 * cost.least);
    json.field("most_pct", 100 * cost.most);
  });
}

}  // namespace warpglass
