#include "formats/import.hpp"

#include "formats/chrome/reader.hpp"
#include "formats/identify.hpp"

namespace warpglass {

Status import_trace(const std::string& path, Sink& sink) {
  auto input = formats::Input::open(path);
  if (!input) return input.error();
  const auto format = formats::identify(input->window(), path);
  if (!format) return format.error().while_doing(path);
  if (*format != formats::TraceFormat::chrome_json) return formats::not_a_trace("it is not JSON").while_doing(path);
  const Status status = formats::import_chrome(*input, sink);
  return status ? status : status.error().while_doing(path);
}

}  // namespace warpglass
