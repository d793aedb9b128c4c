#pragma once

// CURVE keys in the certificate files that CZMQ and pyzmq's zmq.auth read and write.

#include "server/signal/messaging.hpp"

namespace warpglass::service {

// Writes NAME.key, to hand out, and NAME.key_secret, for its owner only. Neither may exist. Gives the public key.
Result<std::string> create_key_files(const std::string& name);

Result<KeyPair> read_key_pair(const std::string& path);
// Of a file, or of every *.key in a folder. There is at least one.
Result<std::vector<CurveKey>> read_public_keys(const std::string& path);

}  // namespace warpglass::service
