#pragma once

#include <functional>
#include <unordered_map>

#include "base/wall_clock.hpp"
#include "capture/coverage_writer.hpp"
#include "capture/cycle_bridge.hpp"
#include "capture/process_directory.hpp"
#include "capture/training_writer.hpp"
#include "model/sink.hpp"
#include "wire/ring.hpp"

namespace warpglass {

// Tells the other sources what is worth watching.
class CaptureObserver {
 public:
  virtual ~CaptureObserver() = default;
  virtual void on_process(ProcessId process) = 0;
  virtual void on_calling_thread(ProcessId process, std::int64_t tid) = 0;
  virtual void on_device_in_use(DeviceId device, const std::string& cupti_path) = 0;
};

struct CaptureContext {
  Sink& sink;
  ProcessDirectory& directory;
  CaptureObserver& observer;
  WallClockBridge wall_clock{read_clocks()};
  std::int64_t launches = 0;  // of kernels, copies and sets, so far
};

// What a tracer has said of its holds.
struct HoldReport {
  std::uint32_t round = 0;  // at which a thread has stopped; 0 while none has
  Time time;
  TrackId thread{};
  std::string before;
  std::string refusal;
  std::int64_t releases_by_signal = 0;
};

// Turns the records of one tracer into rows. It trusts none of them.
class TracedProcess {
 public:
  // The serial number keeps its links apart from other tracers'.
  TracedProcess(CaptureContext& context, ProcessId process, std::int64_t serial);

  ProcessId id() const { return process_; }
  // Null until a tracer of device work has started, or failed to.
  CoverageWriter* coverage() { return coverage_ ? &*coverage_ : nullptr; }
  TrainingWriter& training() { return training_; }
  CycleBridge& cycles() { return cycles_; }
  // As the tracer last said, if it has.
  std::optional<bool> is_tracing() const { return is_tracing_; }
  const HoldReport& hold() const { return hold_; }
  // A kernel's name as the compiler wrote it. Empty unless it is CUDA's.
  std::string cuda_symbol(const Span& kernel) const;

  void receive(const wire::RecordView& view);
  void report_untraced(const Error& error);
  // Ends the ranges that are still open.
  void close(Time end);

 private:
  struct Name {
    std::string text;
    NameId plain{};
    NameId kernel{};
    SeriesId series{};
  };
  struct DeviceEntry {
    DeviceId id{};  // none until it has been described or needed
    bool is_in_use = false;
  };

  template <class Record>
  void receive_as(const wire::RecordView& view);
  void take(const wire::Name& record, std::string_view text);
  void take(const wire::Started& record, std::string_view text);
  void take(const wire::Switched& record, std::string_view text);
  void take(const wire::Device& record, std::string_view text);
  void take(const wire::DeviceInUse& record, std::string_view text);
  void take(const wire::Kernel& record, std::string_view text);
  void take(const wire::Transfer& record, std::string_view text);
  void take(const wire::Call& record, std::string_view text);
  void take(const wire::Memory& record, std::string_view text);
  void take(const wire::RangeBegin& record, std::string_view text);
  void take(const wire::RangeEnd& record, std::string_view text);
  void take(const wire::Mark& record, std::string_view text);
  void take(const wire::ThreadName& record, std::string_view text);
  void take(const wire::Trouble& record, std::string_view text);
  void take(const wire::Values& record, std::string_view text);
  void take(const wire::ModelPart& record, std::string_view text);
  void take(const wire::Notice& record, std::string_view text);
  void take(const wire::Held& record, std::string_view text);
  void take(const wire::Released& record, std::string_view text);
  void take(const wire::HoldRefused& record, std::string_view text);

  void end_hold(Time time);
  void add_work(Span span, const wire::Work& work);
  void report_malformed();
  Source& source();
  Time time_of(std::int64_t stamp);
  Link link_of(std::uint64_t link) const;
  Name& name_of(wire::NameKey key);
  NameId plain_name(wire::NameKey key);
  ShapeId shape_of(const wire::Shape& shape);
  DeviceId device_of(std::uint32_t number);
  TrackId stream_of(const wire::Work& work);
  TrackId thread_of(std::uint32_t tid);

  CaptureContext& context_;
  Catalog& catalog_;
  ProcessId process_;
  std::int64_t serial_;
  SourceId source_{};
  std::optional<CoverageWriter> coverage_;
  TrainingWriter training_{context_.sink, process_};
  std::optional<bool> is_tracing_;
  HoldReport hold_;
  std::optional<Span> held_;  // from the first stop, through any steps
  std::string cupti_path_;
  wire::Clock clock_{};  // of the record in hand
  CycleBridge cycles_;

  std::vector<Name> names_ = std::vector<Name>(1);
  std::vector<Name> lane_names_;
  std::map<std::uint32_t, DeviceEntry> devices_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, TrackId> streams_;
  std::map<std::uint32_t, TrackId> threads_;
  std::unordered_map<std::uint64_t, Span> open_ranges_;
  std::unordered_map<std::uint64_t, Time> early_ends_;
};

}  // namespace warpglass
