#pragma once

#include <deque>

#include "model/sink.hpp"
#include "store/recording.hpp"

namespace warpglass {

// The latest rows of a live source, in bounded memory. Past a limit the oldest go early, and an excerpt's coverage
// then starts later.
class RecentRows : public Sink {
 public:
  static constexpr std::size_t kMostBytesPerSource = 8 << 20;  // 18 s of all counters at 1 kHz
  static constexpr std::size_t kMostRowsPerTable = 200'000;

  Catalog& catalog() override { return catalog_; }
  void add(const Span& span) override { keep(spans_, span); }
  void add(const Event& event) override { keep(events_, event); }
  void add(const Allocation& allocation) override { keep(allocations_, allocation); }
  void add(const Sample& sample) override;

  // Call it often. It takes the problems out of the catalog, and dates them, so that they too can be forgotten.
  void advance(Time time, Duration kept);
  Result<Recording> excerpt(TimeRange range) const;

 private:
  struct Samples {
    std::deque<Sample> rows;
    std::size_t bytes = 0;
    Time whole_from;

    void drop_oldest();
  };
  struct DatedProblem {
    Time start;
    Problem problem;
  };

  template <class Row>
  void keep(std::deque<Row>& rows, const Row& row) {
    rows.push_back(row);
    if (rows.size() <= kMostRowsPerTable) return;
    traces_whole_from_ = std::max(traces_whole_from_, rows.front().start);
    rows.pop_front();
  }
  Time whole_from(SourceId source) const;

  Catalog catalog_;
  std::deque<Span> spans_;
  std::deque<Event> events_;
  std::deque<Allocation> allocations_;
  Time traces_whole_from_;
  std::map<SourceId, Samples> samples_;
  std::deque<DatedProblem> problems_;
};

}  // namespace warpglass
