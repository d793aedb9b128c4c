#include "capture/stacks/python/interpreter.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warpglass::stacks {
namespace {

constexpr std::size_t kMostThreadStates = 4096;
constexpr std::size_t kMostWalkedFrames = 2048;
constexpr std::size_t kMostCodeBytes = 32 << 20;
constexpr int kMostWalks = 6;
// Listing costs a few reads for each thread, so the more there are, the less often they are listed.
constexpr Duration kListingPauseForEachThread = std::chrono::microseconds{500};

// Values of a frame's `owner`, and of its state in 3.10.
constexpr std::int8_t kExecuting = 0;
constexpr std::int8_t kOwnedByGenerator = 1;
constexpr std::int8_t kFirstEntryOwner = 3;

// Where the C library keeps the kernel's id in what a pthread_t points to: glibc's place, then musl's.
#ifdef __aarch64__
constexpr std::array<std::size_t, 2> kTidInPthread{208, 32};
#else
constexpr std::array<std::size_t, 2> kTidInPthread{720, 48};
#endif

struct PythonSymbols {
  Address runtime = 0;
  Address code_type = 0;
  Address version = 0;    // from 3.11
  Address iter_send = 0;  // from 3.10
};

// The first definition wins, as it does for the dynamic linker. Extensions need these, so stripping leaves them.
PythonSymbols find_symbols(AddressSpace& space) {
  PythonSymbols found;
  const std::array<std::pair<std::string_view, Address*>, 4> wanted{{{"_PyRuntime", &found.runtime},
                                                                     {"PyCode_Type", &found.code_type},
                                                                     {"Py_Version", &found.version},
                                                                     {"PyIter_Send", &found.iter_send}}};
  for (const LoadedLibrary& loaded : space.executable_and("libpython")) {
    loaded.library->elf.for_each_symbol([&](const ElfSymbol& symbol) {
      if (symbol.name[0] != 'P' && (symbol.name[0] != '_' || symbol.name[1] != 'P')) return;
      for (const auto& [name, address] : wanted) {
        if (*address == 0 && name == symbol.name) *address = symbol.address + loaded.bias;
      }
    });
    if (found.runtime != 0) break;
  }
  return found;
}

// A frame that has returned or yielded loses its callers, and must not pass for a whole stack.
bool can_be_outermost(int minor, std::int8_t owner) {
  return minor >= 12 ? owner >= kFirstEntryOwner : owner != kOwnedByGenerator;
}

}  // namespace

std::optional<Result<PythonInterpreter>> PythonInterpreter::find(const ProcessMemory& memory, AddressSpace& space) {
  const PythonSymbols symbols = find_symbols(space);
  if (symbols.runtime == 0 || symbols.code_type == 0) return std::nullopt;
  int minor = symbols.iter_send != 0 ? 10 : 9;
  if (symbols.version != 0) {
    const std::uint32_t version = memory.value<std::uint32_t>(symbols.version).value_or(0);
    minor = static_cast<int>(version >> 16 & 0xff);
  }
  const auto layout = python_layout(minor, memory, symbols.runtime);
  if (!layout) return layout.error();
  return PythonInterpreter{memory, *layout, symbols.runtime, symbols.code_type};
}

std::string PythonInterpreter::name() const {
  return fmt::format("{}CPython 3.{}", layout_.is_free_threaded ? "free-threaded " : "", layout_.minor);
}

std::optional<std::vector<Frame>> PythonInterpreter::frames_of(std::int64_t tid) {
  auto state = state_with_frames(tid);
  if (!state && now() >= next_listing_) {
    list_threads();
    state = state_with_frames(tid);
  }
  if (!state) return std::vector<Frame>{};

  std::optional<Chain> previous;
  for (int walks = 0; walks < kMostWalks; ++walks) {
    auto chain = walk(*state);
    if (!chain) continue;
    if (chain->empty()) return std::vector<Frame>{};
    if (previous) {
      auto frames = describe(agreed(*previous, *chain));
      if (frames && !frames->empty()) return frames;
    }
    previous = std::move(chain);
  }
  return std::nullopt;
}

// A thread has a state in each interpreter that it has entered. The newest interpreter comes first.
std::optional<Address> PythonInterpreter::state_with_frames(std::int64_t tid) {
  const auto [first, last] = states_.equal_range(tid);
  for (auto each = first; each != last; ++each) {
    if (innermost_frame(each->second).value_or(0) != 0 && tid_of(each->second) == tid) return each->second;
  }
  return std::nullopt;
}

void PythonInterpreter::list_threads() {
  const auto follow = [&](Address address) { return memory_.value<Address>(address).value_or(0); };
  states_.clear();
  std::size_t visited = 0;
  for (Address interpreter = follow(runtime_ + layout_.first_interpreter);
       interpreter != 0 && ++visited < kMostThreadStates;
       interpreter = follow(interpreter + layout_.interpreter.next)) {
    for (Address state = follow(interpreter + layout_.interpreter.first_thread);
         state != 0 && ++visited < kMostThreadStates; state = follow(state + layout_.thread.next)) {
      if (const auto tid = tid_of(state)) states_.emplace(*tid, state);
    }
  }
  next_listing_ = now() + kListingPauseForEachThread * static_cast<int>(visited);
}

// 3.10 does not keep the kernel's id, and early releases of 3.11 keep the parent's after a fork.
std::optional<std::int64_t> PythonInterpreter::tid_of(Address state) const {
  if (layout_.minor <= 11) {
    constexpr std::int32_t kLargestTid = 1 << 22;
    const Address pthread = memory_.value<Address>(state + layout_.thread.pthread).value_or(0);
    // What lies at musl's place under glibc, or the reverse, is seldom such a small number.
    for (const std::size_t offset : kTidInPthread) {
      const std::int32_t tid = memory_.value<std::int32_t>(pthread + offset).value_or(0);
      if (tid > 0 && tid <= kLargestTid) return tid;
    }
  }
  return layout_.thread.tid ? memory_.value<std::int64_t>(state + *layout_.thread.tid) : std::nullopt;
}

std::optional<Address> PythonInterpreter::innermost_frame(Address state) const {
  const auto frame = memory_.value<Address>(state + layout_.thread.frame);
  return frame && layout_.thread.frame_within ? memory_.value<Address>(*frame + *layout_.thread.frame_within) : frame;
}

std::optional<PythonInterpreter::Chain> PythonInterpreter::walk(Address state) const {
  constexpr Address kTagBits = 3;
  const PythonLayout::Frame& at = layout_.frame;
  const bool has_frame_objects = layout_.minor == 10;
  PageCache pages{memory_};
  Chain chain;
  auto address = innermost_frame(state);
  for (std::size_t walked = 0; address != 0 && walked < kMostWalkedFrames; ++walked) {
    if (!address) return std::nullopt;
    const auto owner = pages.value<std::int8_t>(*address + at.owner);
    const auto code = pages.value<Address>(*address + at.code);
    const auto previous = pages.value<Address>(*address + at.previous);
    const auto instruction = pages.value<std::int64_t>(*address + at.instruction);
    if (!owner || !code || !instruction || (has_frame_objects && *owner != kExecuting)) return std::nullopt;
    if (previous == 0 && !can_be_outermost(layout_.minor, *owner)) return std::nullopt;
    if (*owner < kFirstEntryOwner) {
      const auto copy = at.bytecode_copy ? pages.value<std::int32_t>(*address + *at.bytecode_copy) : std::nullopt;
      chain.push_back({*address, *code & ~kTagBits,
                       has_frame_objects ? static_cast<std::int32_t>(*instruction) : *instruction, copy.value_or(0)});
    }
    address = previous;
  }
  return chain;
}

// The program runs on while we read. What two walks have in common, from the outermost frame inwards, was really there;
// and a frame that has moved on to another instruction may have called something else.
PythonInterpreter::Chain PythonInterpreter::agreed(const Chain& first, const Chain& second) {
  auto ours = first.rbegin();
  for (auto theirs = second.rbegin(); ours != first.rend() && theirs != second.rend(); ++theirs) {
    if (ours->address != theirs->address || ours->code != theirs->code) break;
    if ((ours++)->instruction != theirs->instruction) break;
  }
  return {ours.base(), ours.base() + std::min<std::ptrdiff_t>(first.end() - ours.base(), kMostFrames)};
}

void PythonInterpreter::forget_changed_code(const Chain& chain) {
  if (code_bytes_ > kMostCodeBytes) {
    code_.clear();
    code_bytes_ = 0;
  }
  const auto is_unchanged = [&](std::span<const RawFrame> frames) {
    std::vector<const Excerpt*> evidence;
    for (const RawFrame& frame : frames) {
      const auto known = code_.find(frame.code);
      if (known == code_.end()) continue;
      for (const Excerpt& excerpt : known->second.evidence) evidence.push_back(&excerpt);
    }
    const auto key = [](const Excerpt* excerpt) { return std::tie(excerpt->address, excerpt->bytes); };
    std::sort(evidence.begin(), evidence.end(), [&](auto* a, auto* b) { return key(a) < key(b); });
    evidence.erase(std::unique(evidence.begin(), evidence.end(), [&](auto* a, auto* b) { return key(a) == key(b); }),
                   evidence.end());
    return memory_.still_holds(evidence);
  };
  if (is_unchanged(chain)) return;
  for (const RawFrame& frame : chain) {
    if (!is_unchanged({&frame, 1})) code_.erase(frame.code);
  }
}

const CodeObject* PythonInterpreter::code_at(Address address) {
  if (const auto known = code_.find(address); known != code_.end()) return &known->second;
  auto code = read_code_object(memory_, layout_, code_type_, address);
  if (!code) return nullptr;
  constexpr std::size_t kUsualOtherBytes = 1024;
  code_bytes_ += code->line_table.size() + code->file.size() + code->function.size() + kUsualOtherBytes;
  return &(code_[address] = std::move(*code));
}

std::optional<std::int64_t> PythonInterpreter::instruction_of(const RawFrame& frame) const {
  if (layout_.minor == 10) return frame.instruction;
  std::optional<Address> bytecode = frame.code + layout_.code.bytecode;
  // Without the GIL, each thread runs a copy of its own, from an array that starts with its size.
  if (frame.bytecode_copy > 0) {
    const Address copies = memory_.value<Address>(frame.code + layout_.code.bytecode_copies).value_or(0);
    bytecode = memory_.value<Address>(copies + sizeof(Address) * (Address{1} + frame.bytecode_copy));
  }
  if (!bytecode) return std::nullopt;
  return static_cast<std::int64_t>(static_cast<Address>(frame.instruction) - *bytecode) / 2;
}

std::optional<std::vector<Frame>> PythonInterpreter::describe(const Chain& chain) {
  forget_changed_code(chain);
  std::vector<Frame> frames;
  for (const RawFrame& frame : chain) {
    const CodeObject* code = code_at(frame.code);
    if (code == nullptr) return std::nullopt;
    if (code->is_shim) continue;
    const auto instruction = instruction_of(frame);
    const auto line = instruction ? line_of(*code, layout_.minor, *instruction) : std::nullopt;
    if (!line) return std::nullopt;
    frames.push_back({code->function, code->file, *line});
  }
  return frames;
}

}  // namespace warpglass::stacks
