#pragma once

// Questions about single spans.

#include "server/feed/history/history.hpp"

namespace warpglass::feed {

struct SpanPick {
  TrackId track{};
  Time at;
  Duration slack{};
  NameId name{};  // none for any
};

struct MeanReading {
  SeriesId series{};
  double mean = 0;
  std::int64_t samples = 0;
};

struct SpanDetails {
  Span span;
  std::optional<Span> launch;
  std::vector<Span> work;
  std::vector<Span> within;
  StackId stack{};
  Duration stack_offset{};
  std::vector<MeanReading> readings;
};

// The shortest at that time, or else the nearest.
Result<SpanDetails> span_details(const History& history, const SpanPick& pick);

struct Search {
  std::string text;
  Time from;
  bool is_backward = false;
  std::size_t limit = 1;
};

struct Found {
  std::vector<NameTotal> names;  // most time first
  std::int64_t count = 0;
  std::vector<Span> spans;  // nearest first
};

Result<Found> search_spans(const History& history, const Search& search);

}  // namespace warpglass::feed
