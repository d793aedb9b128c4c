#pragma once

#include <sys/types.h>

#include <atomic>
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
  std::atomic<int> number_ = -1;
  std::atomic<ino_t> inode_ = 0;
};

// Gives the producer a new ring, and the recorder at this address its other end.
Result<FileDescriptor> connect_producer(wire::Producer& producer, wire::Outlet outlet, std::string_view address);

// How a process finds its recorders and hears from them. After construction, only the session's thread uses it.
class RecorderLink {
 public:
  // Connects, or starts to wait for a recorder, as the environment says.
  explicit RecorderLink(wire::Producer& producer);

  const wire::Orders& orders() const { return orders_; }
  // For any thread.
  bool has_recorder() const;
  // Whether a recorder is connected, or one may yet come.
  bool is_of_use() const { return !is_dormant() || doorbell_.get(); }
  // Waits a little for news, which may change the orders. With no recorder it waits longer, unless in a hurry.
  void listen(bool is_in_hurry);
  // In a forked child. Held open there, the sockets would hide the parent's exit.
  void close_sockets();

 private:
  bool is_dormant() const { return orders_.mode == wire::Mode::dormant; }
  void connect(std::string_view address, wire::Mode mode);
  std::optional<std::string> answer_doorbell() const;
  void wake();
  bool is_called_away();

  wire::Producer& producer_;
  GuestSocket recorder_;
  GuestSocket doorbell_;
  wire::Orders orders_;
  bool is_recorder_standing_ = false;
  std::optional<std::string> next_recorder_;
};

}  // namespace warpglass::tracer
