#include "report/html_report.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "web_files.hpp"

namespace warpglass {
namespace {

// The policy allows no address at all, so opening a report tells nobody.
constexpr std::string_view kHtmlReportPage = R"({start}
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline' data:;
  style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'">
<title>{title} - warpglass</title>
<link rel="icon" href="data:image/svg+xml,{icon}">
<style>{style}</style>
<body>
<noscript>This report on {title} needs JavaScript. If a site shows it without, download it and open the file.</noscript>
<script id="warpglass-snapshot" type="text/plain">{snapshot}</script>
<script type="importmap">{{"imports": {{"./surface_scene.js": "data:text/javascript,{surface}"}}}}</script>
<script type="module">{script}</script>
</body>
</html>
)";

std::string_view built_in(std::string_view name) { return web_file(name).value_or(""); }

// For a data: address that stands in quotes, within HTML or JSON.
std::string data_address_text(std::string_view bytes) {
  std::string text;
  for (const char letter : bytes) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < ' ' || byte > '~' || contains("%#?\"\\<", {&letter, 1})) {
      text += fmt::format("%{:02X}", byte);
    } else {
      text += letter;
    }
  }
  return text;
}

}  // namespace

std::string html_escaped(std::string_view text) {
  std::string html;
  for (const char letter : printable(text)) {
    html += contains("&<>\"'", {&letter, 1}) ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
  }
  return html;
}

std::string html_report(std::string_view title, std::string_view snapshot) {
  return fmt::format(fmt::runtime(kHtmlReportPage), fmt::arg("start", kHtmlReportStart),
                     fmt::arg("title", html_escaped(title)), fmt::arg("icon", data_address_text(built_in("icon.svg"))),
                     fmt::arg("style", built_in("app.css")), fmt::arg("snapshot", snapshot),
                     fmt::arg("surface", data_address_text(built_in("surface_scene.js"))),
                     fmt::arg("script", built_in("app.js")));
}

}  // namespace warpglass
