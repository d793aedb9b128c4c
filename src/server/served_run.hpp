#pragma once

#include <thread>

#include "engine/watch/watch.hpp"
#include "server/debug_link.hpp"
#include "server/site.hpp"

namespace warpglass {

// The dashboard of `run --serve`, on threads beside the recorder's.
class ServedRun {
 public:
  // Once the program has started.
  ServedRun(Site site, const std::string& title, std::int64_t history_bytes);
  ~ServedRun();

  // Whatever is to be attached to it must be before `open` is called.
  feed::Feed& feed() { return *feed_; }
  const std::shared_ptr<debug::Desk>& desk() const { return debug_.desk(); }
  void open(std::vector<Mount> mounts = {});
  // When the recording is complete. The path is empty when it was not saved.
  void end(const std::string& path);

 private:
  void watch_machine(const std::stop_token& stop);

  std::unique_ptr<feed::Feed> feed_;
  DebugLink debug_{*feed_};
  Watch watch_;
  std::jthread watcher_;
  Site site_;
};

}  // namespace warpglass
