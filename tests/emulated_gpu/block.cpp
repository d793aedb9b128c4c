#include "emulated_gpu/block.hpp"

#include <boost/context/fiber.hpp>
#include <boost/context/pooled_fixedsize_stack.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <vector>

namespace warpglass::emulated {

Position position;

namespace {

namespace context = boost::context;

constexpr unsigned kWarpSize = 32;
constexpr std::size_t kStackBytes = 128 << 10;
constexpr std::size_t kFenceBytes = 4096;
constexpr std::byte kUnwritten{0xff};

[[noreturn]] void fail(const char* message) {
  std::fprintf(stderr, "emulated GPU: %s\n", message);
  std::abort();
}

// The threads of one round may read its values while the next round gathers.
template <class Values>
struct Meeting {
  std::uint64_t round = 0;
  Values gathering{};
  Values gathered{};

  void close() {
    gathered = std::exchange(gathering, {});
    ++round;
  }
};

struct Thread {
  Index index;
  context::fiber fiber;  // empty once it has ended
  context::fiber scheduler;
  const std::uint64_t* round = nullptr;  // of the meeting that it waits at
  std::uint64_t joined = 0;

  bool can_run() const { return fiber && (round == nullptr || *round != joined); }
};

struct Warp {
  std::uint32_t alive = 0;
  std::map<std::uint32_t, Meeting<WarpValues>> meetings;  // by mask

  void close_if_full(std::uint32_t mask, Meeting<WarpValues>& meeting) const {
    if (meeting.gathering.lanes != 0 && meeting.gathering.lanes == (mask & alive)) meeting.close();
  }
};

class Block {
 public:
  Block(const KernelEntry& kernel, const void* job, Index size)
      : threads_(std::size_t{size.x} * size.y * size.z),
        warps_((threads_.size() + kWarpSize - 1) / kWarpSize),
        alive_(static_cast<int>(threads_.size())) {
    static context::pooled_fixedsize_stack stacks{kStackBytes};
    for (unsigned id = 0; id < threads_.size(); ++id) {
      Thread& thread = threads_[id];
      thread.index = {id % size.x, id / size.x % size.y, id / size.x / size.y};
      thread.fiber = {std::allocator_arg, stacks, [&thread, &kernel, job](context::fiber&& scheduler) {
                        thread.scheduler = std::move(scheduler);
                        kernel.run(job);
                        return std::move(thread.scheduler);
                      }};
      warps_[id / kWarpSize].alive |= 1U << id % kWarpSize;
    }
  }

  void run(bool backwards) {
    while (alive_ > 0) {
      bool has_moved = false;
      for (unsigned at = 0; at < warps_.size(); ++at) {
        while (run_warp(backwards ? static_cast<unsigned>(warps_.size()) - 1 - at : at, backwards)) has_moved = true;
      }
      if (!has_moved) fail("the threads of a block wait at different barriers");
    }
  }

  std::array<int, 2> meet(bool vote) {
    ++all_.gathering[vote ? 0 : 1];
    const std::uint64_t joined = all_.round;
    close_if_all_came();
    wait_past(all_.round, joined);
    return all_.gathered;
  }

  const WarpValues& meet(std::uint32_t mask, std::uint64_t value) {
    if ((mask >> position.lane & 1) == 0) fail("a thread is not in its own mask");
    Warp& warp = warps_[running_ / kWarpSize];
    Meeting<WarpValues>& meeting = warp.meetings[mask];
    meeting.gathering.of_lane[position.lane] = value;
    meeting.gathering.lanes |= 1U << position.lane;
    const std::uint64_t joined = meeting.round;
    warp.close_if_full(mask, meeting);
    wait_past(meeting.round, joined);
    return meeting.gathered;
  }

 private:
  bool run_warp(unsigned warp, bool backwards) {
    bool has_moved = false;
    for (unsigned at = 0; at < kWarpSize; ++at) {
      position.lane = backwards ? kWarpSize - 1 - at : at;
      running_ = warp * kWarpSize + position.lane;
      if (running_ >= threads_.size() || !threads_[running_].can_run()) continue;
      Thread& thread = threads_[running_];
      position.thread = thread.index;
      thread.fiber = std::move(thread.fiber).resume();
      if (!thread.fiber) on_end(warps_[warp]);
      has_moved = true;
    }
    return has_moved;
  }

  void on_end(Warp& warp) {
    --alive_;
    close_if_all_came();
    warp.alive &= ~(1U << position.lane);
    for (auto& [mask, meeting] : warp.meetings) warp.close_if_full(mask, meeting);
  }

  void close_if_all_came() {
    if (all_.gathering[0] + all_.gathering[1] == alive_) all_.close();
  }

  void wait_past(const std::uint64_t& round, std::uint64_t joined) {
    Thread& thread = threads_[running_];
    thread.round = &round;
    thread.joined = joined;
    thread.scheduler = std::move(thread.scheduler).resume();
  }

  std::vector<Thread> threads_;
  std::vector<Warp> warps_;
  Meeting<std::array<int, 2>> all_;
  int alive_;
  unsigned running_ = 0;
};

Block* running_block = nullptr;

}  // namespace

void run_grid(const KernelEntry& kernel, Index blocks, Index threads, std::size_t shared_bytes, const void* job) {
  std::vector<std::byte> shared(shared_bytes + kFenceBytes);
  position = {.threads = threads, .blocks = blocks, .shared = shared.data()};
  for (std::size_t id = 0; id < std::size_t{blocks.x} * blocks.y * blocks.z; ++id) {
    position.block = {static_cast<unsigned>(id % blocks.x), static_cast<unsigned>(id / blocks.x % blocks.y),
                      static_cast<unsigned>(id / blocks.x / blocks.y)};
    std::fill(shared.begin(), shared.end(), kUnwritten);
    Block block{kernel, job, threads};
    running_block = &block;
    block.run(id % 2 == 1);
    running_block = nullptr;
    if (std::count(shared.end() - kFenceBytes, shared.end(), kUnwritten) != kFenceBytes)
      fail("a block wrote past the end of its shared memory");
  }
}

std::array<int, 2> meet_block(bool vote) { return running_block->meet(vote); }
const WarpValues& meet_warp(std::uint32_t mask, std::uint64_t value) { return running_block->meet(mask, value); }

}  // namespace warpglass::emulated
