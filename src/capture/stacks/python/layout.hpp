#pragma once

#include "capture/stacks/process_memory.hpp"

namespace warpglass::stacks {

// Where a version of CPython keeps what we read: offsets in bytes, the same on every 64-bit little-endian Linux.
struct PythonLayout {
  using Offset = std::uint32_t;

  int minor = 0;
  bool is_free_threaded = false;

  Offset first_interpreter = 0;
  struct Interpreter {
    Offset next = 0;
    Offset first_thread = 0;
  } interpreter;
  struct Thread {
    Offset next = 0;
    Offset frame = 0;
    std::optional<Offset> frame_within;  // where `frame` leads to a _PyCFrame first
    Offset pthread = 0;
    std::optional<Offset> tid;
  } thread;
  struct Frame {
    Offset previous = 0;
    Offset code = 0;
    Offset instruction = 0;  // an index in 3.10, and a pointer later
    Offset owner = 0;        // in 3.10, its state
    std::optional<Offset> bytecode_copy;
  } frame;
  struct Code {
    Offset file = 0;
    Offset name = 0;
    Offset line_table = 0;
    Offset first_line = 0;
    Offset bytecode = 0;
    Offset bytecode_copies = 0;
  } code;
  struct Object {
    Offset type = 8;
    Offset bytes_size = 16;
    Offset bytes_data = 32;
    Offset text_length = 16;
    Offset text_state = 32;
    Offset ascii_data = 0;
    Offset wide_data = 0;
    int text_kind_shift = 2;
  } object;
};

// From 3.13 on the offsets are read from the _Py_DebugOffsets that the runtime starts with.
Result<PythonLayout> python_layout(int minor, const ProcessMemory& memory, Address runtime);

}  // namespace warpglass::stacks
