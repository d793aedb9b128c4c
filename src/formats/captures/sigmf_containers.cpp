// The three places where a SigMF recording can lie: in a folder, in a collection and in an archive.

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "formats/captures/archive.hpp"
#include "formats/captures/sigmf.hpp"

namespace warpglass::formats {
namespace {

constexpr std::size_t kMostNamesShown = 12;

// With its slash, or empty.
std::string folder_part(std::string_view path) {
  return std::string{path.substr(0, path.size() - file_name_of(path).size())};
}

std::string list_of_names(const std::vector<std::string>& names) {
  const std::size_t shown = std::min(names.size(), kMostNamesShown);
  return joined(std::span{names}.first(shown), ", ") + (shown < names.size() ? ", ..." : "");
}

// By its whole name, else by the last part of it. The first when none is asked for.
Result<std::size_t> choose_recording(const std::vector<std::string>& names, const std::string& wanted) {
  if (names.empty()) return Error{"it holds no SigMF recording"};
  // Nobody could ask for it, since an empty name asks for the first.
  if (std::find(names.begin(), names.end(), "") != names.end()) return Error{"one of its recordings has no name"};
  if (wanted.empty()) return std::size_t{0};
  auto found = std::find(names.begin(), names.end(), wanted);
  if (found == names.end())
    found =
        std::find_if(names.begin(), names.end(), [&](const std::string& name) { return file_name_of(name) == wanted; });
  if (found == names.end())
    return Error{fmt::format("it holds no recording named \"{}\"", wanted), "choose one of " + list_of_names(names)};
  return static_cast<std::size_t>(found - names.begin());
}

void note_recordings(std::vector<std::string> names, const CaptureOptions& options, CaptureLayout& layout) {
  if (names.size() > 1 && options.recording.empty()) {
    layout.warn(fmt::format("it holds {} recordings, and {} is the one read", names.size(), names[0]),
                "choose with --recording among " + list_of_names(names));
  }
  layout.info.recordings = std::move(names);
}

}  // namespace

Result<CaptureLayout> read_sigmf_pair(const std::string& base, const CaptureOptions& options) {
  const std::string metadata_path = base + std::string{kSigmfMeta};
  const auto metadata = open_region(metadata_path, options);
  if (!metadata) return metadata.error();
  std::string data_path;
  const auto open_sibling = [&](const std::string& name) {
    data_path = folder_part(base) + (name == "-" ? "./-" : name);
    return open_region(data_path, options);
  };
  auto layout = read_sigmf(*metadata, std::string{file_name_of(base)}, open_sibling, options);
  if (!layout) return layout;
  layout->metadata_path = metadata_path;
  layout->data_path = data_path;
  return layout;
}

Result<CaptureLayout> read_sigmf_collection(const std::string& path, const CaptureOptions& options) {
  const auto file = open_region(path, options);
  if (!file) return file.error();
  const auto text = read_metadata_text(*file);
  if (!text) return text.error();
  JsonParser parser;
  const auto root = parse_metadata(parser, *text);
  if (!root) return root.error();

  // A stream is {"name": ..., "hash": ...}, or the two as a pair.
  std::vector<std::string> names;
  std::vector<std::string_view> hashes;
  for (const JsonValue& stream : (**root)["collection"]["core:streams"]) {
    std::vector<std::string_view> pair;
    for (const JsonValue& item : stream) pair.push_back(item.text);
    pair.resize(2);
    std::string_view name = stream.is_object() ? stream["name"].text : pair[0];
    if (name.ends_with(kSigmfMeta)) name.remove_suffix(kSigmfMeta.size());
    names.emplace_back(name);
    hashes.push_back(stream.is_object() ? stream["hash"].text : pair[1]);
  }
  const auto chosen = choose_recording(names, options.recording);
  if (!chosen) return chosen.error();
  auto layout = read_sigmf_pair(folder_part(path) + names[*chosen], options);
  if (!layout) return layout;

  if (const auto metadata = open_region(layout->metadata_path, options); metadata && !hashes[*chosen].empty()) {
    const Status status = check_sha512(*metadata, hashes[*chosen], layout->metadata_path);
    if (!status && options.verify_hash) return status.error();
    if (!status) layout->info.warnings.push_back(status.error());
  }
  note_recordings(std::move(names), options, *layout);
  return layout;
}

Result<CaptureLayout> read_sigmf_archive(const Region& archive, const CaptureOptions& options) {
  const auto members = archive_members(archive);
  if (!members) return members.error();
  std::vector<std::string> names;
  for (const ArchiveMember& member : *members) {
    // macOS adds a "._" twin to each file.
    if (member.name.ends_with(kSigmfMeta) && !file_name_of(member.name).starts_with("._"))
      names.push_back(member.name.substr(0, member.name.size() - kSigmfMeta.size()));
  }
  const auto chosen = choose_recording(names, options.recording);
  if (!chosen) return chosen.error();
  const std::string base = names[*chosen];

  bool is_cut_off = false;
  const auto open_sibling = [&](const std::string& name) -> Result<Region> {
    const std::string wanted = folder_part(base) + name;
    // Of members with one name, the last counts.
    const auto member =
        std::find_if(members->rbegin(), members->rend(), [&](const auto& each) { return each.name == wanted; });
    if (member == members->rend()) return Error{"the archive has no " + wanted};
    is_cut_off = member->is_cut_off;
    return member->content(name.ends_with(kSigmfMeta) ? std::min(kMostMetadataBytes, options.most_unpacked_bytes)
                                                      : options.most_unpacked_bytes);
  };
  const std::string name{file_name_of(base)};
  const auto metadata = open_sibling(name + std::string{kSigmfMeta});
  if (!metadata) return metadata.error();
  auto layout = read_sigmf(*metadata, name, open_sibling, options);
  if (!layout) return layout;
  if (is_cut_off) layout->warn("the archive is cut off, and its samples are read as far as they go");
  note_recordings(std::move(names), options, *layout);
  return layout;
}

}  // namespace warpglass::formats
