#include "api/profile_environment.hpp"

#include <unistd.h>

#include <list>
#include <vector>

#include "api/marks.hpp"
#include "base/shared_library.hpp"
#include "warpglass/warpglass.h"
#include "wire/channel.hpp"

namespace warpglass::api {
namespace {

void raise_range_flag(const std::uint32_t* flag) {
  __atomic_store_n(const_cast<std::uint32_t*>(flag), 1, __ATOMIC_SEQ_CST);
}

// An extension may have been linked with libwarpglass-marks, and have given up on finding a tracer.
void let_every_library_look_again() {
  raise_range_flag(warpglass_range_flag);
  for (const std::string& path : loaded_libraries()) {
    const auto library = file_name_of(path).starts_with("libwarpglass") ? SharedLibrary::open(path) : Error{};
    if (void* const flag = library ? library->find("warpglass_range_flag") : nullptr)
      raise_range_flag(*static_cast<const std::uint32_t* const*>(flag));
  }
}

}  // namespace

void change_variable(const std::string& name, const std::string& value) {
  if (environment_variable(name.c_str()).value_or("") == value) return;
  struct Environment {
    std::string changed;
    std::vector<char*> entries;
  };
  // Never freed: a thread may still be reading any of them.
  static auto& all = *new std::list<Environment>;
  const std::string prefix = name + "=";
  Environment& next = all.emplace_back(Environment{prefix + value});
  for (char** entry = environ; entry && *entry; ++entry) {
    if (!std::string_view{*entry}.starts_with(prefix)) next.entries.push_back(*entry);
  }
  if (!value.empty()) next.entries.push_back(next.changed.data());
  next.entries.push_back(nullptr);
  __atomic_store_n(&environ, next.entries.data(), __ATOMIC_RELEASE);
}

Result<const wire::MarksTable*> bring_in_tracer(const std::map<std::string, std::string>& variables) {
  if (!environment_variable(wire::kTracerVariable)) {
    for (const auto& [name, value] : variables) {
      if (name != wire::kAddressVariable) change_variable(name, value);
    }
  }
  let_every_library_look_again();
  if (const wire::MarksTable* const table = tracer()) return table;
  return Error{"cannot load the tracer " + environment_variable(wire::kTracerVariable).value_or(""),
               "it must be of this release, and the program must not be set-user-ID"};
}

}  // namespace warpglass::api
