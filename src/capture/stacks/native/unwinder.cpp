#include "capture/stacks/native/unwinder.hpp"

#include "base/numbers.hpp"

namespace warpglass::stacks {
namespace {

using namespace std::string_view_literals;
using Base = FrameRule::Base;

constexpr std::size_t kMostSearchedBytes = 64 << 10;
constexpr int kMostTrials = 32;
constexpr Address kFrameAlignment = 16;

// For code with no tables: a stub in the PLT, which has no frame, or assembly that keeps a frame pointer.
constexpr FrameRule kStubRule{.frame = {Base::sp, 8}};
constexpr FrameRule kFramePointerRule{.frame = {Base::fp, 16}, .saved_fp = FrameRule::Place{Base::frame, -16}};

struct Instruction {
  std::size_t length = 0;
  std::int64_t stack_bytes = 0;
};

std::optional<Instruction> prologue_instruction(std::string_view code) {
  const auto is_push = [&](std::size_t at) { return (value_in<std::uint8_t>(code, at).value_or(0) & 0xf8) == 0x50; };
  const auto operand = [&]<class T>(T, std::size_t at) -> std::int64_t { return value_in<T>(code, at).value_or(0); };
  if (is_push(0)) return Instruction{1, 8};
  if (code.starts_with('\x41') && is_push(1)) return Instruction{2, 8};
  if (code.starts_with("\x48\x83\xec")) return Instruction{4, operand(std::int8_t{}, 3)};   // sub rsp
  if (code.starts_with("\x48\x81\xec")) return Instruction{7, operand(std::int32_t{}, 3)};  // sub rsp
  if (code.starts_with("\x48\x83\xc4\x80")) return Instruction{4, 128};                     // add rsp, -128
  // -fstack-clash-protection touches each page, and for a large frame in a loop that ends at r11.
  if (code.starts_with("\x48\x83\x0c\x24\x00"sv)) return Instruction{5, 0};
  if (code.starts_with("\x4c\x8d\x9c\x24")) return Instruction{25, -operand(std::int32_t{}, 4)};
  return std::nullopt;
}

// The least that a function which sets up a frame pointer takes from the stack below it.
std::uint64_t bytes_below_frame_pointer(std::string_view code) {
  constexpr std::string_view kSetFramePointer = "\x48\x89\xe5";
  constexpr std::size_t kLatestStart = 16;
  constexpr std::size_t kLongestPrologue = 128;
  code = code.substr(0, kLongestPrologue);
  std::size_t at = code.substr(0, kLatestStart).find(kSetFramePointer);
  if (at == std::string_view::npos) return 0;
  std::uint64_t bytes = 0;
  for (at += kSetFramePointer.size(); at < code.size();) {
    const auto instruction = prologue_instruction(code.substr(at));
    if (!instruction || instruction->stack_bytes < 0) break;
    bytes += instruction->stack_bytes;
    at += instruction->length;
  }
  return bytes;
}

// Empty unless a direct call ends at the address.
std::optional<Address> target_of_call(const ElfFile& elf, Address return_address) {
  constexpr std::size_t kCallBytes = 5;
  const std::string_view code = elf.bytes_at(return_address - kCallBytes);
  const auto distance = value_in<std::int32_t>(code, 1);
  if (!distance || !code.starts_with('\xe8')) return std::nullopt;
  return return_address + *distance;
}

class Unwinder {
 public:
  Unwinder(const StackCopy& copy, const ProcessMemory& memory, AddressSpace& space)
      : copy_(copy), beyond_(memory), space_(space) {}

  Unwound run() {
    Unwound result;
    const End end = follow(copy_.registers, true, &result.sites);
    if (end != End::outermost && result.sites.size() < kMostFrames) result.sites.resize(sites_from_copy_);
    result.met_unknown_code = end == End::unknown_code;
    return result;
  }

 private:
  enum class End : std::uint8_t { outermost, unknown_code, lost };

  // Without `sites` it is a trial.
  End follow(Registers registers, bool is_interrupted, std::vector<Site>* sites) {
    for (std::size_t depth = 0; depth < kMostFrames; ++depth) {
      // A return address lies after its call, which may be on another line or in another function.
      const Address pc = registers.pc - (is_interrupted ? 0 : 1);
      const LoadedLibrary* loaded = space_.library_at(pc);
      if (loaded == nullptr) return End::unknown_code;
      const Address address = pc - loaded->bias;
      if (sites != nullptr) {
        sites->push_back({loaded->library, address});
        if (!left_copy_) sites_from_copy_ = sites->size();
      }
      if (!kCanUnwind) return End::lost;
      const FrameRule rule =
          loaded->library->call_frames.rule_at(address).value_or(is_interrupted ? kStubRule : kFramePointerRule);
      if (rule.is_outermost) return End::outermost;
      if (rule.frame.base == Base::fp && !registers.fp && sites != nullptr) {
        registers.fp = find_frame_pointer(registers, rule, *loaded, address);
      }
      const auto caller = caller_of(registers, rule);
      if (!caller) return End::lost;
      registers = *caller;
      is_interrupted = rule.is_signal;
    }
    return End::lost;
  }

  std::optional<Registers> caller_of(const Registers& registers, const FrameRule& rule) {
    const auto frame = locate(rule.frame, registers, std::nullopt);
    // Only a signal handler may run on another stack.
    if (!frame || (*frame <= registers.sp && !rule.is_signal)) return std::nullopt;
    const auto return_slot = locate(rule.return_address, registers, frame);
    const auto pc = return_slot ? word_at(*return_slot) : std::nullopt;
    if (!pc) return std::nullopt;
    // In an epilogue the tables still name the slot that the register was popped from.
    const auto fp_slot = rule.saved_fp ? locate(*rule.saved_fp, registers, frame) : std::nullopt;
    return Registers{*pc, *frame, fp_slot && *fp_slot >= registers.sp ? word_at(*fp_slot) : registers.fp};
  }

  std::optional<Address> locate(FrameRule::Place place, const Registers& registers, std::optional<Address> frame) {
    const auto base = place.base == Base::sp ? registers.sp : place.base == Base::fp ? registers.fp : frame;
    if (!base) return std::nullopt;
    return place.is_indirect ? word_at(*base + place.offset) : *base + place.offset;
  }

  // No frame so far has saved the register. The prologue tells where it points, unless the function has since taken
  // more of the stack. Then it is a place above from which the callers lead to the thread's first frame; and since old
  // frames lie about there too, best one whose caller can be seen to call this function.
  std::optional<Address> find_frame_pointer(Registers registers, const FrameRule& rule, const LoadedLibrary& loaded,
                                            Address address) {
    const ElfFile& elf = loaded.library->elf;
    const auto start = elf.start_of_function(address);
    const Address lowest = registers.sp + (start ? bytes_below_frame_pointer(elf.bytes_at(*start)) : 0);
    const Address first = rounded_up(lowest, kFrameAlignment);
    const bool had_left_copy = left_copy_;
    std::optional<Address> found;
    int trials = 0;
    for (Address fp = first; fp - first < kMostSearchedBytes && trials < kMostTrials; fp += kFrameAlignment) {
      registers.fp = fp;
      const auto caller = caller_of(registers, rule);
      if (!caller || space_.library_at(caller->pc) == nullptr) continue;
      ++trials;
      const bool leads_out = follow(*caller, false, nullptr) == End::outermost;
      const bool is_expected = fp == lowest || (start && target_of_call(elf, caller->pc - loaded.bias) == start);
      if ((leads_out && is_expected) || (!found && (leads_out || is_expected))) found = fp;
      if (leads_out && is_expected) break;
    }
    left_copy_ = had_left_copy;
    return found;
  }

  std::optional<Address> word_at(Address address) {
    if (const auto copied = value_in<Address>(copy_.bytes, address - copy_.registers.sp)) return copied;
    left_copy_ = true;
    return beyond_.value<Address>(address);
  }

  const StackCopy& copy_;
  PageCache beyond_;
  AddressSpace& space_;
  bool left_copy_ = false;
  std::size_t sites_from_copy_ = 0;
};

}  // namespace

Unwound unwind(const StackCopy& copy, const ProcessMemory& memory, AddressSpace& space) {
  return Unwinder{copy, memory, space}.run();
}

}  // namespace warpglass::stacks
