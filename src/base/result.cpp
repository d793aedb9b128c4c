#include "base/result.hpp"

#include <cerrno>
#include <system_error>

namespace warpglass {

Error Error::while_doing(std::string_view what) const { return {std::string(what) + ": " + message, fix}; }

Error os_error(std::string_view what) { return os_error(what, errno); }

Error os_error(std::string_view what, int code) {
  return Error{std::generic_category().message(code)}.while_doing(what);
}

}  // namespace warpglass
