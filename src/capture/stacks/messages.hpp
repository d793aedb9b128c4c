#pragma once

// What the sampler's threads tell the thread that owns the sink.

#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "model/definitions.hpp"

namespace warpglass::stacks {

// Of a deeper stack, the innermost are kept.
inline constexpr std::size_t kMostFrames = 256;

struct Frame {
  std::string function;
  std::string file;
  std::int64_t line = 0;
};

struct Library;

// An instruction, by its address in the ELF file.
struct Site {
  std::shared_ptr<const Library> library;
  std::uint64_t address = 0;

  auto operator<=>(const Site&) const = default;
};

// Innermost first. Python frames come with their names, and native ones get them later.
struct CallStack {
  std::vector<Frame> frames;
  std::vector<Site> sites;
};

struct ThreadSample {
  ProcessId process{};
  std::int64_t tid = 0;
  Time time;
  std::string activity;
  std::shared_ptr<const CallStack> stack;
};

struct Method {
  ProcessId process{};
  std::string name;
  std::string why;
};

// The process's threads were looked at.
struct Visit {
  ProcessId process{};
  Time time;
};

// Innermost first: more than one where functions were inlined.
struct NamedSite {
  Site site;
  std::vector<Frame> frames;
  bool is_final = false;
};

using Message = std::variant<ThreadSample, Method, Visit, NamedSite, Problem>;

class Outbox {
 public:
  static constexpr std::size_t kCapacity = 16'384;

  // When full it drops samples and visits. There are few of the others.
  void post(Message message) {
    const std::lock_guard lock{mutex_};
    const bool is_sample = std::holds_alternative<ThreadSample>(message);
    if (messages_.size() < kCapacity || !(is_sample || std::holds_alternative<Visit>(message))) {
      messages_.push_back(std::move(message));
    } else if (is_sample) {
      ++dropped_;
    }
  }

  std::vector<Message> take() {
    const std::lock_guard lock{mutex_};
    if (dropped_ > 0) {
      messages_.emplace_back(Problem{ProblemKind::discarded_samples, std::exchange(dropped_, 0),
                                     "stack samples found no room while the recorder was busy"});
    }
    return std::exchange(messages_, {});
  }

 private:
  std::mutex mutex_;
  std::vector<Message> messages_;
  std::int64_t dropped_ = 0;
};

}  // namespace warpglass::stacks
