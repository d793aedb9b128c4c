#include "cli/signal/served_capture.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "server/signal/capture_routes.hpp"

namespace warpglass::cli {
namespace {

bool is_capture_file(const std::string& path) {
  if (formats::is_capture_name(path) || path.ends_with(".sigmf-data") || path_exists(path + ".sigmf-meta")) return true;
  const auto start = is_regular_file(path) ? read_file(path, 4) : std::string{};
  return start && (*start == "BLUE" || *start == "RIFF" || *start == "RF64");
}

}  // namespace

std::vector<Option> ServedCapture::options() {
  std::vector<Option> all = input_.capture_options();
  // The page chooses the range.
  std::erase_if(all, [](const Option& each) { return each.names == "--start" || each.names == "--length"; });
  for (Option& each : all) {
    each.help = "For a capture. " + each.help;
    each.set = [this, names = each.names, set = each.set](std::string_view text) {
      given_ = names;
      return set(text);
    };
  }
  return all;
}

bool ServedCapture::is_meant(const std::vector<std::string>& files) const {
  return !given_.empty() || std::any_of(files.begin(), files.end(), is_capture_file);
}

Status ServedCapture::serve(const SiteOptions& site, const std::vector<std::string>& files, OnReady on_ready) const {
  if (files.empty()) return Error{given_ + " is for a radio capture", "name one"};
  if (files.size() > 1) return Error{"radio captures cannot be compared", "serve one at a time"};
  // Before the signals are taken over, so that Ctrl-C ends a long unpacking.
  const auto input = input_.open(files.front());
  if (!input) return input.error();
  const std::string name{file_name_of(files.front())};
  const auto open = [&]() -> Result<std::vector<Mount>> {
    const auto routes = std::make_shared<service::CaptureRoutes>(*input->capture, name);
    return std::vector<Mount>{{.path = service::CaptureRoutes::kPrefix,
                               .handler = [routes](const net::Request& request) { return routes->answer(request); },
                               .cancel = [routes] { routes->cancel(); }}};
  };
  return serve_page(site, name, open, on_ready);
}

}  // namespace warpglass::cli
