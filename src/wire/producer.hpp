#pragma once

#include <functional>
#include <initializer_list>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/text.hpp"
#include "wire/ring.hpp"

namespace warpglass::wire {

// The sending end of a process, for any thread. An event that finds no room is dropped and counted. With no ring,
// nobody is listening, and events go nowhere.
class Producer {
 public:
  // Holds the producer for a run of records whose times are on one clock.
  class Batch {
   public:
    template <class Record>
    bool event(const Record& record) {
      return counted(write(record, {}, Priority::event));
    }
    template <class Record>
    bool event(Record record, std::string_view name) {
      const auto key = key_of(name);
      if (key) record.name = *key;
      return counted(key && write(record, {}, Priority::event));
    }
    template <class Record>
    void essential(const Record& record, std::string_view text = {}) {
      counted(write(record, text, Priority::essential));
    }
    // Of Values::kMostValues at most.
    bool values(const Values& record, std::span<const char* const> names, const double* numbers);
    // Said again to each later recorder.
    template <class Record>
    void standing(const Record& record, std::string_view text = {}) {
      essential(record, text);
      if (producer_.standing_.size() == kMostStandingRecords) return;
      producer_.standing_.emplace_back([record, kept = std::string(text)](Batch& to) { to.essential(record, kept); });
    }

   private:
    friend class Producer;
    Batch(Producer& producer, Clock clock) : lock_(producer.mutex_), producer_(producer), clock_(clock) {}

    template <class Record>
    bool write(const Record& record, std::string_view text, Priority priority) {
      return producer_.ring_ && producer_.ring_->write({Record::kType, clock_}, &record, sizeof record, text, priority);
    }
    bool counted(bool written);
    std::optional<NameKey> key_of(std::string_view name);

    std::scoped_lock<std::recursive_mutex> lock_;
    Producer& producer_;
    Clock clock_;
  };

  void attach(RingMemory memory);
  void detach();

  Batch batch(Clock clock = Clock::monotonic) { return {*this, clock}; }
  // How many recorders there have been, the present one included.
  unsigned attachments() const { return attachments_; }
  void count_dropped(std::uint64_t events);
  void set_unflushed_tracers(std::size_t count);

 private:
  static constexpr std::size_t kMostStandingRecords = 1024;

  // Recursive, since a signal handler may call exit(), which flushes, in a thread that is sending.
  std::recursive_mutex mutex_;
  std::optional<RingWriter> ring_;
  std::atomic<unsigned> attachments_ = 0;
  std::unordered_map<std::string, NameKey, TextHash, std::equal_to<>> keys_;
  std::vector<std::function<void(Batch&)>> standing_;
};

// Parts of a record's text.
std::string join_texts(std::initializer_list<std::string_view> parts);

}  // namespace warpglass::wire
