#pragma once

// Unix sockets that keep messages apart and never block. Their names are abstract: they need no writable folder and go
// with their process, but any user can take or call one, so each end must ask who the other is.

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "base/files.hpp"

namespace warpglass {

// Processes with different values of this do not find each other's counters or dormant tracers.
inline constexpr const char* kNamespaceVariable = "WARPGLASS_NAMESPACE";

// The name under which our other processes look for something.
std::string well_known_socket_name(std::string_view purpose);

// Each gives an empty descriptor when it fails, or nobody is waiting.
FileDescriptor listen_locally(std::string_view name);
FileDescriptor connect_locally(std::string_view name);
FileDescriptor accept_locally(int listener);

struct SocketPeer {
  std::int64_t pid = 0;  // in our namespace
  uid_t user{};
  gid_t group{};
};

SocketPeer peer_of(int socket);
bool is_peer_in_group(int socket, gid_t group);

// `count` letters of four bits each, fit for a secret.
Result<std::string> random_letters(std::size_t count);

}  // namespace warpglass
