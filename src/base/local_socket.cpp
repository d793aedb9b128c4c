#include "base/local_socket.hpp"

#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <vector>

namespace warpglass {
namespace {

template <class Call>
FileDescriptor socket_after(Call call, std::string_view name) {
  FileDescriptor made{socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::size_t length = name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + length);
  if (call(made.get(), reinterpret_cast<const sockaddr*>(&address), size) != 0) return {};
  return made;
}

}  // namespace

std::string well_known_socket_name(std::string_view purpose) {
  constexpr std::size_t kLongestNamespace = 40;
  const auto space = environment_variable(kNamespaceVariable);
  return "warpglass-" + std::string(purpose) + (space ? "@" + space->substr(0, kLongestNamespace) : "");
}

FileDescriptor listen_locally(std::string_view name) {
  FileDescriptor socket = socket_after(bind, name);
  if (socket && listen(socket.get(), SOMAXCONN) != 0) return {};
  return socket;
}

FileDescriptor connect_locally(std::string_view name) { return socket_after(connect, name); }

FileDescriptor accept_locally(int listener) {
  return FileDescriptor{accept4(listener, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)};
}

SocketPeer peer_of(int socket) {
  ucred peer{.uid = static_cast<uid_t>(-1), .gid = static_cast<gid_t>(-1)};
  socklen_t size = sizeof peer;
  getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size);
  return {peer.pid, peer.uid, peer.gid};
}

bool is_peer_in_group(int socket, gid_t group) {
  if (peer_of(socket).group == group) return true;
  // The first call gives the size.
  socklen_t size = 0;
  getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, nullptr, &size);
  std::vector<gid_t> groups(size / sizeof(gid_t));
  return getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, groups.data(), &size) == 0 &&
         std::find(groups.begin(), groups.end(), group) != groups.end();
}

Result<std::string> random_letters(std::size_t count) {
  std::string letters(count, '\0');
  if (getrandom(letters.data(), count, 0) != static_cast<ssize_t>(count)) return os_error("cannot get random bytes");
  for (char& letter : letters) letter = static_cast<char>('a' + (letter & 15));
  return letters;
}

}  // namespace warpglass
