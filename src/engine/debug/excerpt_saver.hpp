#pragma once

#include <deque>
#include <functional>
#include <future>

#include "base/function_ref.hpp"
#include "store/recording.hpp"

namespace warpglass::debug {

// Saves the seconds around a hit as a recording of their own, on a thread, once they have passed.
class ExcerptSaver {
 public:
  static constexpr Duration kBefore = std::chrono::seconds{5};
  static constexpr Duration kAfter = std::chrono::seconds{2};

  // Recordings that hold the range, and maybe more.
  using Excerpts = std::function<Result<std::vector<Recording>>(TimeRange)>;
  // Told of the time that a file covers, and of its path or why there is none.
  using OnSaved = FunctionRef<void(TimeRange, const Result<std::string>&)>;

  // Files are named STEM-1.warp and so on. None is ever replaced.
  ExcerptSaver(std::string stem, Excerpts excerpts) : stem_(std::move(stem)), excerpts_(std::move(excerpts)) {}

  // Whether a file that is yet to be written will hold that time.
  bool will_hold(Time time) const;
  void save_around(Time time, std::string reason);
  void step(Time time, OnSaved on_saved);
  // Saves what there is of the time after, and waits for the files.
  void finish(OnSaved on_saved);

 private:
  struct Job {
    TimeRange range;
    std::string reason;
  };

  std::string stem_;
  Excerpts excerpts_;
  std::deque<Job> jobs_;
  std::future<Result<std::string>> writing_;  // the first job
};

}  // namespace warpglass::debug
