#pragma once

// The Unix socket between a traced process and its recorder. It carries one hello, with the ring's file, and then
// the recorder's orders. Its closing tells either end that the other is gone.

#include <array>
#include <optional>
#include <string>

#include "base/files.hpp"
#include "wire/cycles.hpp"
#include "wire/records.hpp"

namespace warpglass::wire {

// Holds "NAME:TOKEN". The name is in the abstract namespace, which needs no writable folder but which every user can
// see; the token is known only to the programs that inherit it.
inline constexpr const char* kAddressVariable = "WARPGLASS_RECORDER";
inline constexpr const char* kRingBytesVariable = "WARPGLASS_BUFFER_BYTES";
// When set, a tracer starts paused.
inline constexpr const char* kPausedVariable = "WARPGLASS_PAUSED";
// When set, a tracer with no recorder waits at its doorbell.
inline constexpr const char* kWakeableVariable = "WARPGLASS_WAKEABLE";
inline constexpr std::string_view kTracerName = "libwarpglass-tracer.so";
// The path of the tracer, for libwarpglass to load: a second copy would be a second producer.
inline constexpr const char* kTracerVariable = "WARPGLASS_TRACER";

struct Hello {
  std::uint32_t version = kVersion;
  std::array<char, 32> token{};
  std::int64_t start_ticks = 0;
  std::int64_t rank = -1;
  CyclePair clocks;  // from before its first range
  std::array<char, 2048> command{};
  std::array<char, 256> failure{};  // why there is no ring
};

template <std::size_t Size>
void set_text(std::array<char, Size>& field, std::string_view text) {
  text.copy(field.data(), Size);
}

template <std::size_t Size>
std::string_view text_of(const std::array<char, Size>& field) {
  const std::string_view all{field.data(), Size};
  return all.substr(0, all.find('\0'));
}

// Never waits, even for a recorder that has stalled.
Result<FileDescriptor> connect_to_recorder(std::string_view address, Hello hello, const FileDescriptor& ring);
bool is_closed(int socket);

// Stops the threads of a process as they come to a launch or a mark.
struct Hold {
  std::uint32_t round = 0;   // 0 for none; higher for each later hold or step
  std::uint32_t passes = 0;  // so many go through first

  bool operator==(const Hold&) const = default;
};

// All that a recorder wants, so that only the latest orders count. The default is what holds with no recorder.
struct Orders {
  Hold hold;
  Mode mode = Mode::dormant;
  std::uint8_t takes_values = 0;
  std::uint16_t unused = 0;

  bool operator==(const Orders&) const = default;
};

// False when they could not be sent now.
bool send_orders(int socket, const Orders& orders);
// The latest that were sent, if any; the default once the recorder is gone.
std::optional<Orders> receive_orders(int socket);

// A standing recorder, which `serve` is, has a tracer only while no other recorder asks for it.
enum class Tenure : std::uint8_t { passing, standing };
bool is_standing(std::string_view address);

// A doorbell is a socket named after its process, at which a recorder of the same user, or of root, leaves its address.
FileDescriptor open_doorbell();
// Of several addresses the latest, but that of a standing recorder only when there is no other.
std::optional<std::string> answer_doorbell(int doorbell);
// False when the process has none.
bool ring_doorbell(std::int64_t pid, std::string_view address);

struct Greeting {
  Hello hello;
  FileDescriptor ring;
  std::int64_t pid = 0;  // in the recorder's namespace
};

class Listener {
 public:
  static Result<Listener> open(Tenure tenure = Tenure::passing);

  std::string address() const { return name_ + ":" + token_; }
  // An empty descriptor when nobody is waiting.
  FileDescriptor accept() const;
  // Nothing while the hello is on its way, and from strangers.
  std::optional<Greeting> receive_greeting(int socket) const;

 private:
  Listener() = default;

  FileDescriptor socket_;
  std::string name_;
  std::string token_;
};

}  // namespace warpglass::wire
