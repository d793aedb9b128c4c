#pragma once

#include "capture/stacks/python/layout.hpp"

namespace warpglass::stacks {

struct CodeObject {
  std::string function;
  std::string file;
  std::int64_t first_line = 0;
  std::string line_table;
  bool is_shim = false;  // the interpreter's own, which tracebacks leave out
  // All that this was made from. Python reuses the addresses of a code object and of its strings together, so only
  // their contents tell that it is still the same.
  std::vector<Excerpt> evidence;
};

// Empty when what lies there is not a whole code object.
std::optional<CodeObject> read_code_object(const ProcessMemory& memory, const PythonLayout& layout, Address code_type,
                                           Address address);

// `instruction` counts two-byte units, and is -1 before the first. Empty when the code has no such instruction.
std::optional<std::int64_t> line_of(const CodeObject& code, int minor, std::int64_t instruction);

}  // namespace warpglass::stacks
