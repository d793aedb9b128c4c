#pragma once

#include <deque>
#include <map>

#include "server/feed/history/indexed_chunk.hpp"

namespace warpglass::feed {

inline constexpr std::int64_t kRowsPerBucket = 16;

// Gathers rows into indexed chunks, in memory of a given size. Past that the oldest give up their rows, and are kept as
// ever coarser buckets for a day. For one thread at a time.
class Shelf {
 public:
  explicit Shelf(std::size_t most_bytes, std::int64_t rows_per_bucket = kRowsPerBucket)
      : most_bytes_(most_bytes), rows_per_bucket_(rows_per_bucket) {}

  void add(const Span& span, const Catalog& catalog);
  void add(const Event& event, const Catalog& catalog);
  void add(const Allocation& allocation, const Catalog& catalog);
  void add(const Sample& sample, const Catalog& catalog);
  void seal_all(const Catalog& catalog);

  // With copies of the rows that are not sealed yet.
  std::vector<SharedChunk> chunks() const;
  // Before this, rows may be gone.
  std::optional<Time> whole_from() const { return whole_from_; }
  std::size_t bytes() const;

 private:
  template <class Row>
  void gather(std::vector<Row>& open, const Row& row, const Catalog& catalog);
  template <class Row>
  void seal(std::vector<Row>& open, const Catalog& catalog);
  template <class Self, class Visit>
  static void for_each_open(Self& self, Visit&& visit);
  void make_room(const Catalog& catalog);
  template <class Row>
  void archive(const std::vector<SharedChunk>& evicted, const Catalog& catalog);

  std::size_t most_bytes_;
  std::int64_t rows_per_bucket_;
  std::vector<Span> spans_;
  std::vector<Span> long_spans_;
  std::vector<Event> events_;
  std::vector<Allocation> allocations_;
  std::map<SourceId, std::vector<Sample>> samples_;
  std::deque<SharedChunk> sealed_;
  std::size_t sealed_bytes_ = 0;
  std::map<std::string_view, SharedChunk> archives_;  // by table
  std::optional<Time> whole_from_;
};

}  // namespace warpglass::feed
