#pragma once

#include <span>

#include "model/catalog.hpp"
#include "model/rollup.hpp"
#include "store/chunk.hpp"

namespace warpglass {

// Each takes between 1 and kMostChunkRows rows, in any order. Samples are all of one source.
Chunk encode_chunk(std::vector<Span> rows);
Chunk encode_chunk(std::vector<Event> rows);
Chunk encode_chunk(std::vector<Allocation> rows);
Chunk encode_chunk(std::vector<Sample> rows);

// Rows come back as a few runs, each in order of time. Those that do not fit the catalog are an error.
Status decode_chunk(const ChunkInfo& info, std::string_view data, const Catalog& catalog, std::vector<Span>& rows);
Status decode_chunk(const ChunkInfo& info, std::string_view data, const Catalog& catalog, std::vector<Event>& rows);
Status decode_chunk(const ChunkInfo& info, std::string_view data, const Catalog& catalog,
                    std::vector<Allocation>& rows);
Status decode_chunk(const ChunkInfo& info, std::string_view data, const Catalog& catalog, std::vector<Sample>& rows);
Result<std::vector<Rollup>> decode_rollups(std::string_view bytes);

// The order of a cursor.
template <class Row>
bool comes_before(const Row& a, const Row& b) {
  return a.start != b.start ? a.start < b.start : a.end() > b.end();
}

// The rows added or edited since the last call.
std::vector<Chunk> encode_catalog_changes(Catalog& catalog);
// Later chunks overrule earlier ones.
Result<Catalog> decode_catalog(const std::vector<ChunkInfo>& chunks, ChunkSource& source);

}  // namespace warpglass
