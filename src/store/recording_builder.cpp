#include "store/recording_builder.hpp"

#include <algorithm>

#include "store/chunk_codec.hpp"

namespace warpglass {
namespace {

// A full chunk of spans, and the columns made from it, stay within a core's cache. A sample holds tens of values.
template <class Row>
constexpr std::size_t kChunkRows = std::is_same_v<Row, Sample> ? 4096 : 16384;

template <class Row>
void seal_before(Time watermark, std::vector<Row>& pending, std::vector<Chunk>& sealed) {
  const auto waiting =
      std::stable_partition(pending.begin(), pending.end(), [&](const Row& row) { return row.start < watermark; });
  if (waiting == pending.begin()) return;
  sealed.push_back(encode_chunk(std::vector<Row>(pending.begin(), waiting)));
  pending.erase(pending.begin(), waiting);
}

}  // namespace

template <class Row>
void RecordingBuilder::gather(std::vector<Row>& pending, const Row& row) {
  pending.push_back(row);
  if (pending.size() < kChunkRows<Row>) return;
  std::vector<Chunk> sealed;
  sealed.push_back(encode_chunk(pending));
  pending.clear();
  send(std::move(sealed));
}

void RecordingBuilder::add(const Span& span) { gather(span.duration < kLongSpan ? spans_ : long_spans_, span); }
void RecordingBuilder::add(const Event& event) { gather(events_, event); }
void RecordingBuilder::add(const Allocation& allocation) { gather(allocations_, allocation); }
void RecordingBuilder::add(const Sample& sample) { gather(samples_[sample.source], sample); }

void RecordingBuilder::commit(Time watermark) {
  std::vector<Chunk> sealed;
  seal_before(watermark, spans_, sealed);
  seal_before(watermark, long_spans_, sealed);
  seal_before(watermark, events_, sealed);
  seal_before(watermark, allocations_, sealed);
  for (auto& [source, samples] : samples_) seal_before(watermark, samples, sealed);
  send(std::move(sealed));
}

void RecordingBuilder::send(std::vector<Chunk> sealed) {
  std::vector<Chunk> chunks = encode_catalog_changes(catalog_);
  std::move(sealed.begin(), sealed.end(), std::back_inserter(chunks));
  if (!chunks.empty()) chunks_.commit(std::move(chunks));
}

}  // namespace warpglass
