#pragma once

#include "model/sink.hpp"
#include "sensors/mailbox.hpp"

namespace warpglass {

// Turns one source's messages into rows. Coverage follows from the times of the readings, so that a loss shows
// wherever it happened: in the hardware, the driver or the mailbox.
class SourceWriter {
 public:
  SourceWriter(Sink& sink, Source source);

  void write(const Message& message);
  // Brings the coverage up to the last reading. A later one starts a new row.
  void close_coverage();

 private:
  void apply(const Method& method);
  void apply(const Reading& reading);
  void apply(const Absence& absence);
  void apply(const Problem& problem);
  void cover(TimeRange range);
  void mark_lost(TimeRange gap);
  SeriesId series_of(Sensor sensor);

  Sink& sink_;
  SourceId source_;
  std::array<SeriesId, kSensors.size()> series_{};
  Duration longest_pause_{};
  CoverageId on_{};
  Time covered_until_;
  CoverageId last_loss_{};
  int loss_rows_ = 0;
};

}  // namespace warpglass
