#pragma once

#include <sys/types.h>

#include <optional>
#include <string_view>

#include "base/time.hpp"
#include "wire/channel.hpp"
#include "wire/producer.hpp"

namespace warpglass::tracer {

// A program that closes all descriptors may have reused our number for a file of its own, so each use checks.
class GuestSocket {
 public:
  void adopt(FileDescriptor socket);
  void close();
  // Empty once it is closed, by us or by the program.
  std::optional<int> get() const;

 private:
  int number_ = -1;
  ino_t inode_ = 0;
};

// How a process finds its recorders and hears from them. After construction, only the session's thread uses it.
class RecorderLink {
 public:
  // Connects, or starts to wait for a recorder, as the environment says.
  explicit RecorderLink(wire::Producer& producer);

  wire::Mode mode() const { return mode_; }
  // Whether a recorder is connected, or one may yet come.
  bool is_of_use() const { return mode_ != wire::Mode::dormant || doorbell_.get(); }
  // Waits a little for news, which may change the mode.
  void listen();
  // In a forked child. Held open there, the sockets would hide the parent's exit.
  void close_sockets();

 private:
  void connect(std::string_view address, wire::Mode mode);
  std::optional<std::string> answer_doorbell() const;
  void wake();
  bool is_called_away();

  wire::Producer& producer_;
  GuestSocket recorder_;
  GuestSocket doorbell_;
  wire::Mode mode_ = wire::Mode::dormant;
  bool is_recorder_standing_ = false;
  std::optional<std::string> next_recorder_;
};

}  // namespace warpglass::tracer
