#include "tracer/recorder_link.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <thread>

#include "base/decimal.hpp"
#include "base/launcher.hpp"
#include "base/proc.hpp"

namespace warpglass::tracer {
namespace {

constexpr Duration kFlushInterval = std::chrono::milliseconds{16};
constexpr Duration kDormantInterval = std::chrono::milliseconds{200};

ino_t inode_of(int file) {
  struct stat status {};
  return fstat(file, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

wire::Hello describe_process() {
  wire::Hello hello{.start_ticks = process_stat(getpid()).value_or(ProcessStat{}).start_ticks,
                    .rank = launcher_rank().value_or(-1),
                    .clocks = wire::read_cycle_pair()};
  wire::set_text(hello.command, shell_command(process_arguments(getpid())));
  return hello;
}

}  // namespace

void GuestSocket::adopt(FileDescriptor socket) {
  inode_ = inode_of(socket.get());
  number_ = socket.release();
}

void GuestSocket::close() {
  if (get()) ::close(number_);
  number_ = -1;
}

std::optional<int> GuestSocket::get() const {
  const int number = number_;
  return number >= 0 && inode_of(number) == inode_ ? std::optional{number} : std::nullopt;
}

Result<FileDescriptor> connect_producer(wire::Producer& producer, wire::Outlet outlet, std::string_view address) {
  const auto ring_bytes = parse_integer(environment_variable(wire::kRingBytesVariable).value_or(""));
  wire::Hello hello = describe_process();
  auto ring = wire::RingMemory::create(ring_bytes.value_or(wire::kUsualRing));
  if (!ring) wire::set_text(hello.failure, ring.error().message);
  auto socket = wire::connect_to_recorder(address, hello, ring ? ring->take_file() : FileDescriptor{});
  if (!ring) return ring.error();
  if (socket) producer.attach(std::move(*ring), outlet);
  return socket;
}

RecorderLink::RecorderLink(wire::Producer& producer) : producer_(producer) {
  if (const auto address = environment_variable(wire::kAddressVariable)) {
    connect(*address, environment_variable(wire::kPausedVariable) ? wire::Mode::paused : wire::Mode::tracing);
  }
  if (environment_variable(wire::kWakeableVariable)) doorbell_.adopt(wire::open_doorbell());
}

void RecorderLink::connect(std::string_view address, wire::Mode mode) {
  auto socket = connect_producer(producer_, wire::Outlet::recorder, address);
  if (!socket) return;
  recorder_.adopt(std::move(*socket));
  orders_ = {.mode = mode, .takes_values = mode == wire::Mode::tracing};
}

bool RecorderLink::has_recorder() const {
  const auto recorder = recorder_.get();
  return recorder && !wire::is_closed(*recorder);
}

std::optional<std::string> RecorderLink::answer_doorbell() const {
  const auto doorbell = doorbell_.get();
  return doorbell ? wire::answer_doorbell(*doorbell) : std::nullopt;
}

void RecorderLink::wake() {
  auto address = std::exchange(next_recorder_, std::nullopt);
  if (!address) address = answer_doorbell();
  if (!address) return;
  is_recorder_standing_ = wire::is_standing(*address);
  // A standing recorder traces in windows, and says when.
  connect(*address, is_recorder_standing_ ? wire::Mode::paused : wire::Mode::tracing);
}

bool RecorderLink::is_called_away() {
  if (!is_recorder_standing_) return false;
  if (auto address = answer_doorbell(); address && !wire::is_standing(*address)) next_recorder_ = std::move(address);
  return next_recorder_.has_value();
}

void RecorderLink::listen(bool is_in_hurry) {
  // Sleeping, and not waiting on a socket, lets the program close any descriptor meanwhile.
  std::this_thread::sleep_for(is_dormant() && !next_recorder_ && !is_in_hurry ? kDormantInterval : kFlushInterval);
  if (is_dormant()) return wake();
  const auto recorder = recorder_.get();
  orders_ = recorder && !is_called_away() ? wire::receive_orders(*recorder).value_or(orders_) : wire::Orders{};
  if (!is_dormant()) return;
  recorder_.close();
  producer_.detach();
}

void RecorderLink::close_sockets() {
  recorder_.close();
  doorbell_.close();
}

}  // namespace warpglass::tracer
