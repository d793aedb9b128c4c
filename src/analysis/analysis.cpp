#include "analysis/analysis.hpp"

#include "analysis/kernels/kernel_fold.hpp"
#include "analysis/merged_rows.hpp"
#include "base/numbers.hpp"

namespace warpglass {

std::int64_t Analysis::count_of(ProblemKind kind) const {
  std::int64_t count = 0;
  for (const Problem& problem : problems) add_saturating(count, problem.kind == kind ? problem.count : 0);
  return count;
}

Result<Analysis> analyse(const Reader& reader, const AnalysisOptions&) {
  const Catalog& catalog = reader.catalog();
  const Vocabulary words{catalog};
  Places places{catalog};
  auto totals = add_up(reader, words, places, {});
  if (!totals) return totals.error();

  KernelFold kernels{catalog, {}};
  const Status status =
      for_each_merged([&](const auto& row) { kernels.add(row); }, reader.spans({}), reader.samples({}));
  if (!status) return status.error();

  Analysis analysis{.totals = std::move(*totals),
                    .kernels = kernels.finish(),
                    .processes = {catalog.processes.begin(), catalog.processes.end()},
                    .problems = {catalog.problems.begin(), catalog.problems.end()}};
  analysis.caveats = caveats_of(analysis.totals, analysis.kernels);
  return analysis;
}

}  // namespace warpglass
