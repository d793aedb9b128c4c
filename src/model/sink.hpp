#pragma once

#include "model/catalog.hpp"
#include "model/timeline.hpp"

namespace warpglass {

// Where live capture and importers put their rows, in any order, from one thread.
class Sink {
 public:
  virtual ~Sink() = default;

  virtual Catalog& catalog() = 0;
  virtual void add(const Span& span) = 0;
  virtual void add(const Event& event) = 0;
  virtual void add(const Allocation& allocation) = 0;
  virtual void add(const Sample& sample) = 0;
};

// Adds the span if its times make sense, and counts it as a problem if not.
void add_timed(Sink& sink, Span span, Time start, Time end);

}  // namespace warpglass
