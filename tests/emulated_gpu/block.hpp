#pragma once

// Runs the threads of a kernel.

#include <array>
#include <cstddef>
#include <cstdint>

namespace warpglass::emulated {

struct Index {
  unsigned x = 0;
  unsigned y = 0;
  unsigned z = 0;
};

struct KernelEntry {
  void (*run)(const void* job);
  std::size_t job_bytes;
  unsigned most_threads;
};

// Of the thread that is running.
struct Position {
  Index thread;
  Index block;
  Index threads;
  Index blocks;
  unsigned lane = 0;
  std::byte* shared = nullptr;
};
extern Position position;

// For one caller at a time.
void run_grid(const KernelEntry& kernel, Index blocks, Index threads, std::size_t shared_bytes, const void* job);

// Each waits for the threads that it names, except those that have ended.
// Gives how many threads of the block voted yes, and how many no.
std::array<int, 2> meet_block(bool vote);
struct WarpValues {
  std::array<std::uint64_t, 32> of_lane{};
  std::uint32_t lanes = 0;
};
const WarpValues& meet_warp(std::uint32_t mask, std::uint64_t value);

}  // namespace warpglass::emulated
