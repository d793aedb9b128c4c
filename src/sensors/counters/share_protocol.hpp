#pragma once

// What passes between the process that holds a GPU's counters and those that watch or borrow them. A caller sends one
// request. A loan lasts until its socket closes.

#include <sys/types.h>

#include <span>

#include "base/files.hpp"
#include "sensors/mailbox.hpp"

namespace warpglass {

inline constexpr const char* kCounterGroupVariable = "WARPGLASS_COUNTER_GROUP";

// By name or by number.
Result<gid_t> group_named(std::string_view name);
std::optional<gid_t> group_from_environment();
// Why that is empty though the variable is set.
Status check_group_in_environment();

namespace share {

enum class Kind : std::uint32_t {
  watch,     // number: the rate wanted
  borrow,    // answered once the counters are free
  lent,      // the answer
  refused,   // text: why
  method,    // number: the longest pause; text: the name and the reason, parted by a zero byte
  absence,   // number: the metric; text: the reason
  discards,  // number: how many; text: of what
  readings,
  foreign,  // never sent: stands for a packet of another release
};

struct Packet {
  Kind kind{};
  std::int64_t number = 0;
  std::string text;
};

std::string socket_name(std::string_view gpu_uuid);
// Counters tell what other people's programs do, and false ones would mislead. So each end deals only with its own
// user, root, and the members of the group.
bool is_trusted(int socket, std::optional<gid_t> group);

// A packet that finds no room is dropped. The gap shows in the times of the readings.
void send(int socket, const Packet& packet);
// Nothing while none is waiting. Fails once the other end is gone.
Result<std::optional<Packet>> receive(int socket);

std::vector<Packet> encode(std::span<const Message> messages);
// What is not sound is left out.
std::vector<Message> decode(const Packet& packet);

}  // namespace share
}  // namespace warpglass
