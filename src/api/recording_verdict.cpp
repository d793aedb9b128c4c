#include "api/recording_verdict.hpp"

#include <cmath>

#include "api/arena.hpp"

namespace warpglass::api {
namespace {

warpglass_finding public_finding(const Finding& finding, Arena& arena) {
  const CodeLine where = finding.where.value_or(CodeLine{});
  return {.cause = arena.text(name_of(finding.cause)),
          .speedup = finding.speedup.value_or(NAN),
          .summary = arena.text(finding.summary),
          .evidence = arena.texts(finding.evidence),
          .evidence_count = finding.evidence.size(),
          .advice = arena.text(finding.advice),
          .file = arena.text(where.file),
          .line = where.line,
          .function = arena.text(where.function),
          .kernel = arena.text(finding.kernel)};
}

warpglass_kernel public_kernel(const Kernel& kernel, Arena& arena) {
  std::vector<const char*> names;
  std::vector<double> values;
  for (std::size_t rate = 0; rate < kRateCount; ++rate) {
    if (!kernel.counters.rates[rate]) continue;
    names.push_back(enum_names(Rate{})[rate]);
    values.push_back(kernel.counters.rates[rate]->value);
  }
  const std::size_t measured = names.size();
  const DurationStatistics& times = kernel.durations;
  return {.name = arena.text(kernel.name),
          .count = times.count,
          .total_ns = times.total.count(),
          .min_ns = times.min.count(),
          .median_ns = times.median.count(),
          .p95_ns = times.p95.count(),
          .max_ns = times.max.count(),
          .counter_names = arena.array(std::move(names)),
          .counter_values = arena.array(std::move(values)),
          .counter_count = measured};
}

}  // namespace

std::shared_ptr<const warpglass_verdict> verdict_of(const Analysis& analysis) {
  auto verdict = std::make_shared<Made<warpglass_verdict>>();
  Arena& arena = verdict->arena;
  verdict->summary = arena.text(analysis.verdict);
  verdict->findings = arena.list(analysis.findings, [&](const Finding& each) { return public_finding(each, arena); });
  verdict->finding_count = analysis.findings.size();
  verdict->kernels = arena.list(analysis.kernels.table, [&](const Kernel& each) { return public_kernel(each, arena); });
  verdict->kernel_count = analysis.kernels.table.size();
  if (analysis.steps) {
    verdict->step_count = analysis.steps->count;
    verdict->step_mean_ns = analysis.steps->times.mean.count();
  }
  verdict->lost_events = analysis.count_of(ProblemKind::dropped) + analysis.count_of(ProblemKind::unreadable);
  verdict->is_truncated = analysis.count_of(ProblemKind::truncated) > 0;
  return verdict;
}

}  // namespace warpglass::api
