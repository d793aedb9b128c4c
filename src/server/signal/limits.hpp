#pragma once

// docs/signal-service.md states these.

#include <cstddef>
#include <cstdint>

namespace warpglass::service {

inline constexpr std::size_t kMostRequestBytes = 256 << 20;
// libzmq drops a peer that passes its limit without a word, so its limit lies well above the one that we explain.
inline constexpr std::int64_t kMostFrameBytes = std::int64_t{1} << 30;
// Of a request's JSON without its arrays of samples.
inline constexpr std::size_t kMostOutlineBytes = 8 << 20;
inline constexpr std::size_t kMostDecimalRows = 1 << 20;
inline constexpr std::size_t kMostBatchRequests = 1024;
// Of a compressed capture, on disk.
inline constexpr std::int64_t kMostUnpackedBytes = std::int64_t{4} << 30;
inline constexpr double kLeastSampleRate = 1e-6;
inline constexpr double kMostSampleRate = 1e15;

// Their text fits the longest string of JavaScript.
inline constexpr std::size_t kMostDecimalResults = 30'000'000;
inline constexpr std::size_t kMostBinaryResults = std::size_t{1} << 26;

// Of requests that wait or run, and of replies that their clients have not read.
inline constexpr std::size_t kMostHeldBytes = std::size_t{2} << 30;
// Of the replies that one connection has not read. The largest reply is less, so one on its way refuses nothing.
inline constexpr std::size_t kMostUnreadBytes = 512 << 20;

}  // namespace warpglass::service
