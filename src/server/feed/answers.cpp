#include "server/feed/answers.hpp"

#include "server/feed/frames.hpp"

namespace warpglass::feed {
namespace {

template <class Items, class Getter>
void write_numbers(JsonWriter& json, std::string_view key, const Items& items, Getter getter) {
  json.array(key, [&] {
    for (const auto& item : items) json.value(std::invoke(getter, item));
  });
}

}  // namespace

std::string AnswerWriter::header(Fields fields) const {
  return json_of_type("answer", [&](JsonWriter& json) {
    json.raw_field("id", id_);
    fields(json);
  });
}

Outgoing AnswerWriter::text(Fields fields) {
  net::SocketMessage message = net::text_message(header(fields));
  return {std::move(message), std::exchange(references_, {})};
}

Outgoing AnswerWriter::scene(const Scene& scene, const Window& window, const Selection& selection,
                             bool has_details) const {
  const std::string start = header([&](JsonWriter& json) {
    json.field("width", window.bucket_width().count());
    json.field("sequence", history_.sequence);
  });
  FrameWriter frame{start, *history_.catalog, history_.origin};
  if (has_details) frame.include_details();
  frame.add(scene, selection);
  return frame.take();
}

Outgoing AnswerWriter::idle(const std::vector<IdleRow>& rows, const Window& window) const {
  FrameWriter frame{header([&](JsonWriter& json) { json.field("width", window.bucket_width().count()); }),
                    *history_.catalog, history_.origin};
  frame.add(rows);
  return frame.take();
}

void AnswerWriter::write_span(JsonWriter& json, const Span& span) {
  json.field("track", index_of(span.track));
  json.field("kind", name_of(span.kind));
  json.field("name", index_of(references_.names.emplace_back(span.name)));
  json.field("start_ns", offset(span.start));
  json.field("duration_ns", span.duration.count());
  json.field("bytes", span.bytes);
  json.field("shape", index_of(references_.shapes.emplace_back(span.shape)));
  json.field("stack", index_of(references_.stacks.emplace_back(span.stack)));
  json.field("inputs", index_of(references_.names.emplace_back(span.inputs)));
  json.field("graph", span.graph);
  json.field("status", shown_status(span));
}

void AnswerWriter::write_spans(JsonWriter& json, std::string_view key, const std::vector<Span>& spans) {
  json.objects(key, spans, [&](const Span& span) { write_span(json, span); });
}

Outgoing AnswerWriter::details(const SpanDetails& details) {
  return text([&](JsonWriter& json) {
    json.object("span", [&] { write_span(json, details.span); });
    if (details.launch) json.object("launch", [&] { write_span(json, *details.launch); });
    if (!details.launch) json.field("launch", std::nullopt);
    write_spans(json, "work", details.work);
    write_spans(json, "within", details.within);
    json.field("stack", index_of(references_.stacks.emplace_back(details.stack)));
    json.field("stack_offset_ns", details.stack_offset.count());
    json.objects("readings", details.readings, [&](const MeanReading& reading) {
      json.field("series", index_of(reading.series));
      json.field("mean", reading.mean);
      json.field("samples", reading.samples);
    });
  });
}

Outgoing AnswerWriter::found(const Found& found) {
  return text([&](JsonWriter& json) {
    json.objects("names", found.names, [&](const NameTotal& total) {
      json.field("name", index_of(references_.names.emplace_back(total.name)));
      json.field("count", total.count);
      json.field("total_ns", total.time.count());
    });
    json.field("count", found.count);
    write_spans(json, "spans", found.spans);
  });
}

Outgoing AnswerWriter::stacks(const std::map<StackId, StackCount>& counts) {
  return text([&](JsonWriter& json) {
    json.objects("stacks", counts, [&](const auto& entry) {
      json.field("stack", index_of(references_.stacks.emplace_back(entry.first)));
      json.field("running", entry.second.running);
      json.field("waiting", entry.second.waiting);
    });
  });
}

Outgoing AnswerWriter::memory(const MemoryUse& use) {
  return text([&](JsonWriter& json) {
    json.objects("levels", use.levels, [&](const auto& entry) {
      const MemoryLevel& level = entry.second;
      json.field("device", index_of(entry.first.first));
      json.field("kind", name_of(entry.first.second));
      json.field("before", level.before);
      write_numbers(json, "start", level.steps, [&](const MemoryLevel::Step& step) { return offset(step.start); });
      write_numbers(json, "min", level.steps, &MemoryLevel::Step::min);
      write_numbers(json, "max", level.steps, &MemoryLevel::Step::max);
      write_numbers(json, "last", level.steps, &MemoryLevel::Step::last);
    });
    json.objects("blocks", use.largest, [&](const MemoryBlock& block) {
      json.field("device", index_of(block.allocation.device));
      json.field("process", index_of(block.allocation.process));
      json.field("kind", name_of(block.allocation.kind));
      json.field("bytes", block.allocation.bytes);
      json.field("start_ns", offset(block.allocation.start));
      json.field("end_ns", block.end ? std::optional{offset(*block.end)} : std::nullopt);
      json.field("stack", index_of(references_.stacks.emplace_back(block.allocation.stack)));
    });
    json.field("block_count", use.block_count);
  });
}

Outgoing AnswerWriter::transfers(const Transfers& transfers, const Window& window) {
  return text([&](JsonWriter& json) {
    json.field("width", window.bucket_width().count());
    json.objects("transfers", transfers, [&](const auto& entry) {
      json.field("device", index_of(entry.first.first));
      json.field("direction", direction_name(entry.first.second));
      write_numbers(json, "start", entry.second, [&](const auto& bucket) { return offset(bucket.first); });
      write_numbers(json, "count", entry.second, [](const auto& bucket) { return bucket.second.count; });
      write_numbers(json, "bytes", entry.second, [](const auto& bucket) { return bucket.second.bytes; });
      write_numbers(json, "busy_ns", entry.second, [](const auto& bucket) { return bucket.second.busy.count(); });
    });
  });
}

Outgoing AnswerWriter::faults(std::vector<TimelineFault> faults) {
  std::stable_sort(faults.begin(), faults.end(), [](const auto& a, const auto& b) { return a.time < b.time; });
  faults.resize(std::min(faults.size(), kMostFaults));
  return text([&](JsonWriter& json) {
    json.objects("faults", faults, [&](const TimelineFault& fault) {
      json.field("time_ns", offset(fault.time));
      json.field("kind", fault.kind);
      json.field("device", index_of(fault.device));
      json.field("track", index_of(fault.track));
      json.field("text", fault.text);
    });
  });
}

Outgoing AnswerWriter::document(std::string_view key, std::string_view json) {
  return text([&](JsonWriter& writer) { writer.raw_field(key, json); });
}

}  // namespace warpglass::feed
