#pragma once

#include <map>

#include "formats/trace_builder.hpp"

namespace warpglass::formats {

// ROCm gives the size of a copy or a set only on the call that asked for it, which may come before or after it.
class CopySizes {
 public:
  explicit CopySizes(TraceBuilder& trace) : trace_(trace) {}

  void add_call(Link link, std::int64_t bytes);
  // Takes a span with its times, and adds it to the trace now or later.
  void add_unsized(Span work);
  void finish();

 private:
  void release(const Span& work) { trace_.add_span(work, work.start, work.duration); }

  TraceBuilder& trace_;
  std::map<Link, std::int64_t> sizes_;
  std::multimap<Link, Span> waiting_;
};

}  // namespace warpglass::formats
