#pragma once

#include "formats/chrome/copy_sizes.hpp"
#include "formats/chrome/event.hpp"
#include "formats/sample_builder.hpp"

namespace warpglass::formats {

// Turns the events of a PyTorch trace of any age, or of a plain Chrome trace, into rows.
class TorchEvents {
 public:
  explicit TorchEvents(TraceBuilder& trace) : trace_(trace), samples_(trace), copy_sizes_(trace) {}

  // False when it lacks what its phase needs.
  bool add(const ChromeEvent& event);
  void finish();

 private:
  Span span_of(const ChromeEvent& event);
  TrackId thread_of(const ChromeEvent& event);
  TrackId stream_of(const ChromeEvent& event);
  ProcessId process_of(const ChromeEvent& event);
  StackId stack_of(std::string_view frames);

  void add_span(Span span, Time start, Duration duration);
  void begin_span(const ChromeEvent& event, Time start);
  bool end_span(const ChromeEvent& event, Time end);
  bool add_allocation(const ChromeEvent& event, Time time);
  void add_sample(const ChromeEvent& event, Time time);
  void note_name(const ChromeEvent& event);
  void apply_names();

  TraceBuilder& trace_;
  SampleBuilder samples_;
  CopySizes copy_sizes_;
  std::unordered_map<std::string, StackId, TextHash, std::equal_to<>> stacks_;
  std::size_t stack_bytes_ = 0;
  bool calls_hip_ = false;
  bool has_stream_ = false;
  std::map<std::pair<std::string, std::string>, std::vector<Span>> begun_;
  std::size_t begun_count_ = 0;
  std::map<std::int64_t, std::string> process_names_;
  std::map<std::pair<std::int64_t, std::int64_t>, std::string> thread_names_;
};

}  // namespace warpglass::formats
