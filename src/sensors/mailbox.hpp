#pragma once

#include <mutex>
#include <variant>
#include <vector>

#include "model/sensor_table.hpp"

namespace warpglass {

// How a source measures from now on.
struct Method {
  std::string name;
  std::string why;           // when a better one was not to be had
  Duration longest_pause{};  // between readings; a longer one means that some were lost
};

// One with no values says only that the source was working.
struct Reading {
  TimeRange range;
  SensorValues values;
};

struct Absence {
  Sensor sensor{};
  std::string reason;
};

using Message = std::variant<Method, Reading, Absence, Problem>;

// Carries what one source's thread has to say to the thread that owns the sink.
class Mailbox {
 public:
  // About 40 MB, and 1.6 s of the fastest counters.
  static constexpr std::size_t kCapacity = 32'768;

  // When full it drops the message and counts it. A method is always kept: a source has only a few.
  void post(Message message);
  std::vector<Message> take();

 private:
  std::mutex mutex_;
  std::vector<Message> messages_;
  std::int64_t dropped_ = 0;
};

}  // namespace warpglass
