#include "formats/nsys/readers.hpp"

namespace warpglass::formats {
namespace {

// Of ENUM_NSYS_EVENT_TYPE. The second of each pair comes from a text file of annotations.
bool is_mark(std::int64_t type) { return type == 34 || type == 65; }
bool is_range(std::int64_t type) { return type == 59 || type == 70 || type == 60 || type == 71; }

// PyTorch's emit_nvtx() makes every name different: "aten::mm, seq = 7, op_id = 81, sizes = [[64, 8], [8, 32]]".
Span span_named(Catalog& catalog, std::string_view text) {
  const std::size_t sequence = text.find(", seq = ");
  const std::size_t details = std::min(sequence, text.find(", op_id = "));
  const std::string_view name = text.substr(0, details);
  const bool is_op =
      details != std::string_view::npos &&
      (sequence != std::string_view::npos || name.starts_with("aten::") || name.starts_with("autograd::"));
  Span span{.name = catalog.intern(name), .kind = is_op ? SpanKind::op : SpanKind::range};

  constexpr std::string_view kSizes = ", sizes = ";
  if (const std::size_t at = text.find(kSizes); is_op && at != std::string_view::npos) {
    std::string sizes{text.substr(at + kSizes.size())};
    sizes.resize(std::min(sizes.size(), sizes.find(", input_op_ids")));
    std::erase(sizes, ' ');
    if (sizes.starts_with("[[")) span.inputs = catalog.intern("[" + sizes + ",[]]");
  }
  return span;
}

}  // namespace

void read_nvtx(NsysImport& nsys) {
  Catalog& catalog = nsys.trace.catalog();
  nsys.tables.for_each(
      "NVTX_EVENTS", {"start", "end", "eventType", "globalTid", "text", "*textId"}, [&](const NsysRow& row) {
        const std::string_view text = row.text(row.has("*textId") ? "*textId" : "text");
        const std::int64_t type = row["eventType"];
        if (is_mark(type)) {
          nsys.trace.add_event({time_at(row["start"]), nsys.target.thread(row["globalTid"]), catalog.intern(text)});
        } else if (is_range(type) && !row.has("end")) {
          catalog.report(
              {ProblemKind::notice, 1, "NVTX ranges were still open when profiling stopped, and were left out"});
        } else if (is_range(type) || (!row.has("eventType") && row.has("end"))) {
          Span span = span_named(catalog, text);
          span.track = nsys.target.thread(row["globalTid"]);
          nsys.add_span(span, row);
        }
      });
}

}  // namespace warpglass::formats
