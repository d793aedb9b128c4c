#pragma once

#include "engine/live/live_outlet.hpp"
#include "model/sink.hpp"

namespace warpglass {

// Passes rows on to a sink, and copies of them to an outlet, if there is one. Both must outlive it.
class LiveTap final : public Sink {
 public:
  LiveTap(Sink& sink, LiveOutlet* outlet);
  LiveTap(const LiveTap&) = delete;
  ~LiveTap() override;

  Catalog& catalog() override { return sink_.catalog(); }
  void add(const Span& span) override { pass_on(span); }
  void add(const Event& event) override { pass_on(event); }
  void add(const Allocation& allocation) override { pass_on(allocation); }
  void add(const Sample& sample) override { pass_on(sample); }

  bool is_watched() const { return outlet_ && outlet_->is_watched(); }
  // Delivers what has been added, with the catalog's new rows. Edits are looked for a few times a second.
  void publish();
  // Likewise, with every edit.
  void publish_all();

 private:
  template <class Row>
  void pass_on(const Row& row) {
    sink_.add(row);
    if (outlet_) rows_.of<Row>().push_back(row);
  }
  void deliver(bool with_edits, bool is_last);

  Sink& sink_;
  LiveOutlet* outlet_;
  std::int64_t sender_;
  std::int64_t epoch_ = 0;
  TimelineRows rows_;
  // The rows as the outlet has them. Of names, shapes and stacks, which are never edited, only the last.
  CatalogChanges delivered_;
  Time next_comparison_;
};

}  // namespace warpglass
