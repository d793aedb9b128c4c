#pragma once

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <map>
#include <thread>

#include "base/decimal.hpp"
#include "base/files.hpp"
#include "capture/stacks/stack_sampler.hpp"
#include "support/environment.hpp"

namespace warpglass::test {

// "nap sampled.cpp:48": the line is the one of that file in tests/programs which ends with the comment.
inline std::string place(const std::string& function, const std::string& file, const std::string& comment) {
  const std::string source = contents_of(source_path("tests/programs/" + file));
  const auto lines = split(source, '\n');
  const std::string ending = (file.ends_with(".py") ? "  # " : "  // ") + comment;
  const auto found = std::find_if(lines.begin(), lines.end(), [&](auto line) { return line.ends_with(ending); });
  if (found == lines.end()) throw std::runtime_error("no line ends with" + ending);
  return fmt::format("{} {}:{}", function, file, found - lines.begin() + 1);
}

struct SeenSample {
  std::int64_t tid = 0;
  std::string activity;
  std::vector<std::string> frames;  // innermost first, as `place` writes them

  bool holds(const std::vector<std::string>& part) const {
    return std::search(frames.begin(), frames.end(), part.begin(), part.end()) != frames.end();
  }
};

inline void PrintTo(const SeenSample& sample, std::ostream* out) {
  *out << "\n" << sample.activity << ": " << joined(sample.frames, " < ");
}

// A child process, sampled from its start.
class SampledProgram {
 public:
  explicit SampledProgram(std::vector<std::string> command) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::runtime_error("no pipe");
    output_ = FileDescriptor{ends[0]};
    const FileDescriptor input{ends[1]};
    std::vector<char*> words(command.size() + 1);
    std::transform(command.begin(), command.end(), words.begin(), [](std::string& word) { return word.data(); });
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input.get(), STDOUT_FILENO);
    if (posix_spawnp(&pid_, words[0], &actions, nullptr, words.data(), environ) != 0) pid_ = 0;
    posix_spawn_file_actions_destroy(&actions);
    process_ = catalog().processes.add({.pid = pid_});
  }
  SampledProgram(const SampledProgram&) = delete;
  ~SampledProgram() {
    if (!is_running()) return;
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }

  pid_t pid() const { return pid_; }
  Catalog& catalog() { return recording_.catalog(); }
  const Source& source() { return catalog().sources[catalog().sources.last_id()]; }
  bool is_running() {
    if (pid_ != 0 && waitpid(pid_, nullptr, WNOHANG) != 0) pid_ = 0;
    return pid_ != 0;
  }

  // The next line that the program prints.
  std::string line() {
    std::string text;
    for (char each = 0; read(output_.get(), &each, 1) == 1 && each != '\n';) text += each;
    return text;
  }
  void watch_main_thread() { sampler().watch_process(process_); }
  // Watches the process, and the next thread that prints its id. Returns that id, or 0 if the program has ended.
  std::int64_t watch() {
    watch_main_thread();
    const std::int64_t tid = parse_integer(line()).value_or(0);
    sampler().prefer_thread(process_, tid);
    return tid;
  }
  void forget() { sampler().forget_process(process_); }

  template <class Condition>
  bool drain_until(const Condition& is_met) {
    const Time deadline = now() + std::chrono::seconds{20};
    for (sampler().drain(); !is_met(); sampler().drain()) {
      if (now() > deadline) return false;
      std::this_thread::sleep_for(std::chrono::milliseconds{20});
    }
    return true;
  }
  testing::AssertionResult is_seen(const std::string& activity, const std::vector<std::string>& part) {
    const auto matches = [&](const SeenSample& sample) {
      return sample.activity.starts_with(activity) && sample.holds(part);
    };
    const bool seen = drain_until([&] {
      const auto all = samples();
      const auto found = std::find_if(all.begin(), all.end(), matches);
      if (found != all.end()) match = *found;
      return found != all.end();
    });
    if (seen) return testing::AssertionSuccess();
    const auto all = samples();
    return testing::AssertionFailure() << (all.empty() ? "no samples" : testing::PrintToString(all.back()));
  }
  std::vector<SeenSample> at_least(std::size_t count) {
    EXPECT_TRUE(drain_until([&] { return events_.size() >= count; }));
    return samples();
  }
  void finish() { sampler().finish(); }

  std::vector<SeenSample> samples() {
    for (std::size_t next = samples_.size(); next < events_.size(); ++next) {
      const Event& event = events_[next];
      SeenSample sample{catalog().tracks[event.track].number, std::string{catalog().text(event.name)}};
      for (StackId id = event.stack; is_set(id); id = catalog().stacks[id].caller) {
        const Stack& frame = catalog().stacks[id];
        sample.frames.push_back(fmt::format("{} {}:{}", catalog().text(frame.function),
                                            file_name_of(catalog().text(frame.file)), frame.line));
      }
      samples_.push_back(std::move(sample));
    }
    return samples_;
  }

  SeenSample match;  // what `is_seen` found

 private:
  struct EventSink : Sink {
    Catalog rows;
    std::vector<Event> events;

    Catalog& catalog() override { return rows; }
    void add(const Event& event) override { events.push_back(event); }
    void add(const Span&) override { ADD_FAILURE(); }
    void add(const Allocation&) override { ADD_FAILURE(); }
    void add(const Sample&) override { ADD_FAILURE(); }
  };

  // Made late, so that a test can first restrict the thread whose rights it inherits.
  StackSampler& sampler() {
    if (sampler_) return *sampler_;
    return sampler_.emplace(recording_, StackOptions{.rate_hz = 500}, [this](ProcessId process, std::int64_t tid) {
      TrackId& track = tracks_[tid];
      if (!is_set(track)) track = catalog().tracks.add({.process = process, .number = tid});
      return track;
    });
  }

  pid_t pid_ = 0;
  FileDescriptor output_;
  EventSink recording_;
  const std::vector<Event>& events_ = recording_.events;
  ProcessId process_{};
  std::map<std::int64_t, TrackId> tracks_;
  std::vector<SeenSample> samples_;
  std::optional<StackSampler> sampler_;
};

}  // namespace warpglass::test
