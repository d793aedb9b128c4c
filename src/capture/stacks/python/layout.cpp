#include "capture/stacks/python/layout.hpp"

#include <fmt/core.h>

namespace warpglass::stacks {
namespace {

constexpr PythonLayout kPython310{.minor = 10,
                                  .first_interpreter = 32,
                                  .interpreter = {.next = 0, .first_thread = 8},
                                  .thread = {.next = 8, .frame = 24, .pthread = 176},
                                  .frame = {.previous = 24, .code = 32, .instruction = 96, .owner = 108},
                                  .code = {.file = 104, .name = 112, .line_table = 120, .first_line = 40},
                                  .object = {.ascii_data = 48, .wide_data = 72}};

constexpr PythonLayout kPython311{
    .minor = 11,
    .first_interpreter = 40,
    .interpreter = {.next = 0, .first_thread = 16},
    .thread = {.next = 8, .frame = 56, .frame_within = 8, .pthread = 152, .tid = 160},
    .frame = {.previous = 48, .code = 32, .instruction = 56, .owner = 69},
    .code = {.file = 112, .name = 120, .line_table = 136, .first_line = 72, .bytecode = 184},
    .object = {.ascii_data = 48, .wide_data = 72}};

constexpr PythonLayout kPython312{
    .minor = 12,
    .first_interpreter = 40,
    .interpreter = {.next = 0, .first_thread = 72},
    .thread = {.next = 8, .frame = 56, .frame_within = 0, .pthread = 136, .tid = 144},
    .frame = {.previous = 8, .code = 0, .instruction = 56, .owner = 70},
    .code = {.file = 112, .name = 120, .line_table = 136, .first_line = 68, .bytecode = 192},
    .object = {.ascii_data = 40, .wide_data = 56}};

// _Py_DebugOffsets is an array of 64-bit words. These say which word starts each of its parts; the order within a part
// is the same in both versions.
struct DebugParts {
  std::size_t thread;
  std::size_t frame;
  std::size_t code;
  std::size_t object;
  std::size_t bytes;
  std::size_t text;
};
constexpr DebugParts kParts313{.thread = 19, .frame = 28, .code = 34, .object = 44, .bytes = 64, .text = 67};
constexpr DebugParts kParts314{.thread = 22, .frame = 31, .code = 39, .object = 50, .bytes = 74, .text = 77};

Result<PythonLayout> read_debug_offsets(int minor, const DebugParts& parts, const std::string& table) {
  constexpr std::uint64_t kLargestOffset = 1 << 20;
  bool is_sound = table.starts_with("xdebugpy");
  const auto word = [&](std::size_t index) {
    const std::uint64_t value = value_in<std::uint64_t>(table, index * sizeof value).value_or(kLargestOffset);
    is_sound &= value < kLargestOffset;
    return static_cast<PythonLayout::Offset>(value);
  };
  const auto [thread, frame, code, object, bytes, text] = parts;
  PythonLayout layout{.minor = minor,
                      .is_free_threaded = word(2) != 0,
                      .first_interpreter = word(5),
                      .interpreter = {.next = word(8), .first_thread = word(9)},
                      .thread = {.next = word(thread + 2),
                                 .frame = word(thread + 4),
                                 .pthread = word(thread + 5),
                                 .tid = word(thread + 6)},
                      .frame = {.previous = word(frame + 1),
                                .code = word(frame + 2),
                                .instruction = word(frame + 3),
                                .owner = word(frame + 5)},
                      .code = {.file = word(code + 1),
                               .name = word(code + 2),
                               .line_table = word(code + 4),
                               .first_line = word(code + 5),
                               .bytecode = word(code + 9)},
                      .object = {.type = word(object + 1),
                                 .bytes_size = word(bytes + 1),
                                 .bytes_data = word(bytes + 2),
                                 .text_length = word(text + 2),
                                 .text_state = word(text + 1),
                                 .ascii_data = word(text + 3),
                                 .wide_data = word(text + 3) + 16}};
  if (layout.is_free_threaded && minor >= 14) {
    layout.frame.bytecode_copy = word(frame + 7);
    layout.code.bytecode_copies = word(code + 10);
    layout.object.text_kind_shift = 8;
  }
  if (!is_sound)
    return Error{fmt::format("this CPython 3.{} does not describe its own layout as a release does", minor)};
  return layout;
}

}  // namespace

Result<PythonLayout> python_layout(int minor, const ProcessMemory& memory, Address runtime) {
  constexpr std::size_t kTableBytes = 1024;
  switch (minor) {
    case 10:
      return kPython310;
    case 11:
      return kPython311;
    case 12:
      return kPython312;
    case 13:
      return read_debug_offsets(minor, kParts313, memory.up_to(runtime, kTableBytes));
    case 14:
      return read_debug_offsets(minor, kParts314, memory.up_to(runtime, kTableBytes));
    default:
      return Error{minor < 10 ? "this CPython is older than 3.10"
                              : fmt::format("CPython 3.{} is newer than 3.14", minor)};
  }
}

}  // namespace warpglass::stacks
