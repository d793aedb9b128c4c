#include "model/sink.hpp"

namespace warpglass {

void add_timed(Sink& sink, Span span, Time start, Time end) {
  Catalog& catalog = sink.catalog();
  if (is_device_work(span.kind) && start == Time{} && end == Time{}) {
    catalog.report({ProblemKind::untimed, 1, "kernels, copies or sets had no timestamps, and were left out"});
  } else if (end < start) {
    catalog.report({ProblemKind::negative_duration, 1, "spans ended before they started, and were left out"});
  } else if (!is_sound(catalog, start) || !is_sound(catalog, end) || !is_sound(catalog, end - start)) {
    catalog.report({ProblemKind::unreadable, 1, "spans had times beyond the limit of 95 years, and were left out"});
  } else {
    span.start = start;
    span.duration = end - start;
    sink.add(span);
  }
}

}  // namespace warpglass
