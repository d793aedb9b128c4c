#include "capture/stacks/native/naming.hpp"

#include <fmt/core.h>

#include "capture/stacks/address_space.hpp"
#include "capture/stacks/native/debug_info.hpp"

namespace warpglass::stacks {
namespace {

// Of a function's aliases, the one that programs call is the plainest: `nanosleep`, not `__GI___nanosleep`.
bool is_less_plain(std::string_view a, std::string_view b) {
  const auto rank = [](std::string_view name) { return std::tuple{name.find_first_not_of('_'), name.size(), name}; };
  return rank(a) > rank(b);
}

// Some distributions ship these with debug information. Their source files would pass for the user's own.
bool is_language_runtime(std::string_view path) {
  constexpr std::array kNames{"python2.",  "python3.", "libpython",    "libstdc++.",
                              "libgcc_s.", "libgomp.", "libwarpglass-"};
  return std::any_of(kNames.begin(), kNames.end(),
                     [&](const char* name) { return file_name_of(path).starts_with(name); });
}

class LibraryNames {
 public:
  explicit LibraryNames(const std::shared_ptr<const Library>& library) : library_(library) {
    library->symbols.for_each_symbol([&](const ElfSymbol& symbol) {
      if (symbol.is_function && symbol.size > 0)
        symbols_.add(symbol.address, symbol.address + symbol.size, symbol.name);
    });
    symbols_.sort(is_less_plain);
  }

  Frame from_symbols(Address address) const {
    if (const auto symbol = symbols_.find(address)) return {function_name(*symbol), library_->path};
    return bare_frame({library_, library_->symbols.start_of_function(address).value_or(address)});
  }

  std::vector<Frame> from_debug_info(Address address) {
    Frame outer = from_symbols(address);
    if (is_language_runtime(library_->path)) return {std::move(outer)};
    if (!debug_info_) debug_info_.emplace(library_->symbols);
    std::vector<Frame> frames = debug_info_->frames_at(address);
    if (frames.empty()) return {std::move(outer)};
    frames.back().function = std::move(outer.function);
    return frames;
  }

 private:
  std::shared_ptr<const Library> library_;
  RangeIndex<const char*> symbols_;
  std::optional<DebugInfo> debug_info_;
};

std::size_t file_bytes(const Site& site) {
  std::size_t size = 0;
  elf_rawfile(site.library->symbols.get(), &size);
  return size;
}

}  // namespace

void name_sites(JobThread<Site>& thread, Outbox& outbox) {
  std::map<const Library*, LibraryNames> libraries;
  const auto names_of = [&](const Site& site) -> LibraryNames& {
    return libraries.try_emplace(site.library.get(), site.library).first->second;
  };
  while (auto sites = thread.take(now() + std::chrono::hours{1})) {
    // The user's own program is seldom the largest, and should not wait for a framework when time runs out.
    std::sort(sites->begin(), sites->end(), [](const Site& a, const Site& b) { return file_bytes(a) < file_bytes(b); });
    for (const Site& site : *sites) outbox.post(NamedSite{site, {names_of(site).from_symbols(site.address)}});
    for (const Site& site : *sites) outbox.post(NamedSite{site, names_of(site).from_debug_info(site.address), true});
  }
}

Frame bare_frame(const Site& site) { return {fmt::format("{:#x}", site.address), site.library->path}; }

}  // namespace warpglass::stacks
