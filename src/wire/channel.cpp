#include "wire/channel.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>

#include "base/local_socket.hpp"

namespace warpglass::wire {
namespace {

constexpr std::string_view kStandingPrefix = "warpglass-standing-";

// A hello and room for one descriptor.
struct Message {
  explicit Message(Hello& hello) : data{&hello, sizeof hello} {}

  iovec data;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{.msg_iov = &data, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

std::string doorbell_name(std::int64_t pid) { return well_known_socket_name("doorbell-" + std::to_string(pid)); }

}  // namespace

Result<FileDescriptor> connect_to_recorder(std::string_view address, Hello hello, const FileDescriptor& ring) {
  const std::size_t colon = address.find(':');
  FileDescriptor socket = connect_locally(address.substr(0, colon));
  if (!socket) return os_error("cannot reach the recorder");
  set_text(hello.token, address.substr(colon + 1));

  Message message{hello};
  cmsghdr* rights = CMSG_FIRSTHDR(&message.header);
  *rights = {.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  const int file = ring.get();
  std::memcpy(CMSG_DATA(rights), &file, sizeof file);
  if (!ring) message.header.msg_controllen = 0;
  if (sendmsg(socket.get(), &message.header, MSG_NOSIGNAL) < 0) return os_error("cannot greet the recorder");
  return socket;
}

bool is_closed(int socket) {
  pollfd entry{.fd = socket, .events = POLLRDHUP};
  return poll(&entry, 1, 0) > 0;
}

bool send_orders(int socket, const Orders& orders) { return send(socket, &orders, sizeof orders, MSG_NOSIGNAL) > 0; }

std::optional<Orders> receive_orders(int socket) {
  if (is_closed(socket)) return Orders{};
  std::optional<Orders> latest;
  for (Orders orders; recv(socket, &orders, sizeof orders, 0) == sizeof orders;) latest = orders;
  return latest;
}

bool is_standing(std::string_view address) { return address.starts_with(kStandingPrefix); }

FileDescriptor open_doorbell() { return listen_locally(doorbell_name(getpid())); }

std::optional<std::string> answer_doorbell(int doorbell) {
  constexpr int kPatienceMilliseconds = 100;
  std::optional<std::string> latest;
  while (const FileDescriptor caller = accept_locally(doorbell)) {
    const uid_t user = peer_of(caller.get()).user;
    pollfd entry{.fd = caller.get(), .events = POLLIN};
    if ((user != geteuid() && user != 0) || poll(&entry, 1, kPatienceMilliseconds) <= 0) continue;
    std::array<char, 128> address{};
    if (recv(caller.get(), address.data(), address.size(), 0) <= 0) continue;
    if (!latest || is_standing(*latest) || !is_standing(text_of(address))) latest = text_of(address);
  }
  return latest;
}

bool ring_doorbell(std::int64_t pid, std::string_view address) {
  const FileDescriptor socket = connect_locally(doorbell_name(pid));
  if (!socket) return false;
  // Anyone can take a name, and the address lets its holder write into the recording.
  const SocketPeer owner = peer_of(socket.get());
  if (owner.pid != pid || (owner.user != geteuid() && geteuid() != 0)) return false;
  return send(socket.get(), address.data(), address.size(), MSG_NOSIGNAL) > 0;
}

Result<Listener> Listener::open(Tenure tenure) {
  Listener listener;
  const auto letters = random_letters(48);
  if (!letters) return letters.error();
  listener.name_ = std::string(tenure == Tenure::standing ? kStandingPrefix : "warpglass-") + letters->substr(32);
  listener.token_ = letters->substr(0, 32);
  listener.socket_ = listen_locally(listener.name_);
  if (!listener.socket_) return os_error("cannot listen for traced programs");
  return listener;
}

FileDescriptor Listener::accept() const { return accept_locally(socket_.get()); }

std::optional<Greeting> Listener::receive_greeting(int socket) const {
  Greeting greeting;
  Message message{greeting.hello};
  if (recvmsg(socket, &message.header, MSG_CMSG_CLOEXEC) <= 0) return std::nullopt;
  if (const cmsghdr* rights = CMSG_FIRSTHDR(&message.header); rights && rights->cmsg_type == SCM_RIGHTS) {
    // Padding leaves room for a second descriptor, which must not leak.
    for (std::size_t at = 0; CMSG_LEN(at + sizeof(int)) <= rights->cmsg_len; at += sizeof(int)) {
      int file = -1;
      std::memcpy(&file, CMSG_DATA(rights) + at, sizeof file);
      greeting.ring = FileDescriptor{file};
    }
  }
  if (text_of(greeting.hello.token) != token_) return std::nullopt;
  greeting.pid = peer_of(socket).pid;
  return greeting;
}

}  // namespace warpglass::wire
