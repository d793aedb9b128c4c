#pragma once

#include <functional>
#include <initializer_list>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/text.hpp"
#include "wire/cycles.hpp"
#include "wire/lanes.hpp"

namespace warpglass::wire {

// A process has two recorders at most: one from outside, and that of a profile which it has started itself.
enum class Outlet : std::uint8_t { recorder, profile };
inline constexpr std::array kOutlets{Outlet::recorder, Outlet::profile};

// The sending end of a process, for any thread. An event that finds no room is dropped and counted. With no ring,
// nobody is listening, and events go nowhere.
class Producer {  // NOLINT(clang-analyzer-optin.performance.Padding): what every range reads has its own cache line.
  // The way to one recorder.
  class Line {
   public:
    explicit Line(RingMemory memory) : ring_(memory), lanes_(std::make_shared<LanePool>(std::move(memory))) {}

    const std::shared_ptr<LanePool>& lanes() const { return lanes_; }
    RingState& state() const { return lanes_->state(); }
    bool write(Header header, const void* record, std::size_t size, std::string_view text, Priority priority) {
      return ring_.write(header, record, size, text, priority);
    }
    std::optional<NameKey> key_of(std::string_view name);
    bool write_values(Clock clock, const Values& record, std::span<const char* const> names, const double* numbers);

   private:
    RingWriter ring_;
    std::shared_ptr<LanePool> lanes_;
    std::unordered_map<std::string, NameKey, TextHash, std::equal_to<>> keys_;
  };

 public:
  // Holds the producer for a run of records whose times are on one clock. Each call tells whether any recorder got it.
  class Batch {
   public:
    template <class Record>
    bool event(const Record& record) {
      return to_each([&](Line& line) { return write(line, record, {}, Priority::event); });
    }
    template <class Record>
    bool event(Record record, std::string_view name) {
      return to_each([&](Line& line) {
        const auto key = line.key_of(name);
        if (key) record.name = *key;
        return key && write(line, record, {}, Priority::event);
      });
    }
    template <class Record>
    void essential(const Record& record, std::string_view text = {}) {
      to_each([&](Line& line) { return write(line, record, text, Priority::essential); });
    }
    // Of Values::kMostValues at most.
    bool values(const Values& record, std::span<const char* const> names, const double* numbers) {
      return to_each([&](Line& line) { return line.write_values(clock_, record, names, numbers); });
    }
    // Said again to each later recorder.
    template <class Record>
    void standing(const Record& record, std::string_view text = {}) {
      essential(record, text);
      if (producer_.standing_counts_[Record::kType]++ >= kMostStandingOfType) return;
      producer_.standing_.emplace_back([record, kept = std::string(text)](Batch& to) { to.essential(record, kept); });
    }

   private:
    friend class Producer;
    Batch(Producer& producer, std::span<std::optional<Line>> lines, Clock clock)
        : lock_(producer.mutex_), producer_(producer), lines_(lines), clock_(clock) {}

    template <class Record>
    bool write(Line& line, const Record& record, std::string_view text, Priority priority) {
      return line.write({Record::kType, clock_}, &record, sizeof record, text, priority);
    }
    template <class Write>
    bool to_each(Write write_to) {
      bool is_written = false;
      for (std::optional<Line>& line : lines_) {
        if (!line) continue;
        const bool has_room = write_to(*line);
        if (!has_room) ++line->state().dropped;
        is_written |= has_room;
      }
      return is_written;
    }

    std::scoped_lock<std::recursive_mutex> lock_;
    Producer& producer_;
    std::span<std::optional<Line>> lines_;
    Clock clock_;
  };

  void attach(RingMemory memory, Outlet outlet = Outlet::recorder);
  void detach(Outlet outlet = Outlet::recorder);

  Batch batch(Clock clock = Clock::monotonic) { return {*this, lines_, clock}; }
  Batch batch_for(Outlet outlet, Clock clock = Clock::monotonic) { return {*this, {&line_to(outlet), 1}, clock}; }
  // Null with no recorder there.
  std::shared_ptr<LanePool> lanes_to(Outlet outlet);
  Clock quickest_clock() const { return quickest_clock_; }
  // How often a recorder has come or gone.
  unsigned changes() const { return changes_.load(std::memory_order_acquire); }
  void count_dropped(std::uint64_t events);
  void set_unflushed_tracers(std::size_t count);

 private:
  // For each type, so that a flood of thread names leaves room for devices.
  static constexpr std::size_t kMostStandingOfType = 1024;

  std::optional<Line>& line_to(Outlet outlet) { return lines_[static_cast<std::size_t>(outlet)]; }

  // Recursive, since a signal handler may call exit(), which flushes, in a thread that is sending.
  std::recursive_mutex mutex_;
  std::array<std::optional<Line>, kOutlets.size()> lines_;
  std::vector<std::function<void(Batch&)>> standing_;
  std::unordered_map<Type, std::size_t> standing_counts_;
  Clock quickest_clock_ = are_cycles_steady() ? Clock::cycles : Clock::monotonic;
  alignas(64) std::atomic<unsigned> changes_ = 0;  // read for each range, so away from the mutex
};

// Parts of a record's text.
std::string join_texts(std::initializer_list<std::string_view> parts);

}  // namespace warpglass::wire
