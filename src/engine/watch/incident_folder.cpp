#include "engine/watch/incident_folder.hpp"

#include <fmt/core.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/iso_time.hpp"
#include "base/proc.hpp"
#include "base/units.hpp"
#include "engine/private_folder.hpp"
#include "model/incident_notice.hpp"
#include "model/merge.hpp"
#include "probe/saved_ceilings.hpp"
#include "store/file_writer.hpp"
#include "store/recording_builder.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kHeaderBytes = 100;

// Hosts may share a folder.
std::string name_prefix() {
  std::string host = host_name();
  std::erase_if(host, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-' && letter != '.'; });
  return "incident-" + host + "-";
}

std::string own_name_pattern() {
  std::string pattern = name_prefix();
  for (const char letter : std::string_view{"########T######.###Z.warp"})
    pattern += letter == '#' ? "[0-9]" : std::string(1, letter);
  return pattern;
}

// Empty for links, and for whatever else is not a recording.
std::optional<std::int64_t> size_of_recording(const std::string& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  const auto start = read_file(path, kHeaderBytes);
  return start && is_recording(*start) ? std::optional{status.st_size} : std::nullopt;
}

void delete_oldest(const std::string& folder, const std::string& spared, std::int64_t room) {
  const std::string pattern = own_name_pattern();
  std::vector<std::string> names = list_directory(folder);
  std::reverse(names.begin(), names.end());
  for (const std::string& name : names) {
    const std::string path = fmt::format("{}/{}", folder, name);
    if (name == file_name_of(spared) || fnmatch(pattern.c_str(), name.c_str(), 0) != 0) continue;
    if (const auto size = size_of_recording(path); size && (room -= *size) < 0) unlink(path.c_str());
  }
}

void mark(std::span<const Incident> incidents, Sink& sink) {
  Catalog& catalog = sink.catalog();
  const ClockPair first = incidents.front().when;
  const HostId host = catalog.hosts.empty() ? HostId{} : HostId{1};
  catalog.clock.add({host, first.time, first.wall});
  const TrackId track = catalog.tracks.add(
      {.process = catalog.processes.add({.host = host, .pid = getpid(), .command = "warpglass serve"}),
       .name = "incidents"});
  for (const Incident& incident : incidents) {
    const std::string what = fmt::format("{}: {}", title_of(incident.device), incident.summary);
    sink.add(Event{incident.when.time, track, catalog.intern(what)});
    catalog.report({ProblemKind::notice, 1,
                    fmt::format("{} at {}, on {}", kIncidentNotice, iso_time(incident.when.wall), what),
                    incident.action});
  }
}

Status write_recording(const std::string& path, std::span<const Recording> excerpts,
                       std::span<const Incident> incidents) {
  auto file = ChunkFile::create(path);
  if (!file) return file.error();
  FileWriter writer{std::move(*file)};
  RecordingBuilder builder{writer};
  Merger merger{builder};
  for (const Recording& excerpt : excerpts) {
    if (Status added = merger.add(excerpt); !added) return added;
  }
  mark(incidents, builder);
  apply_saved_ceilings(builder.catalog());
  builder.commit();
  return writer.finish();
}

}  // namespace

std::string IncidentFolder::usual_folder() {
  if (const auto state = environment_variable("STATE_DIRECTORY")) return *state;
  const std::string home = environment_variable("HOME").value_or(".");
  return environment_variable("XDG_STATE_HOME").value_or(home + "/.local/state") + "/warpglass";
}

Status IncidentFolder::check() const {
  std::string nearest = folder;
  while (!path_exists(nearest) && directory_of(nearest) != nearest) nearest = directory_of(nearest);
  if (quota_bytes == 0 || (is_directory(nearest) && access(nearest.c_str(), W_OK | X_OK) == 0)) return {};
  return Error{fmt::format("incidents cannot be saved, as {} is not a folder that can be written", nearest),
               "name another with --incident-folder"};
}

std::string IncidentFolder::path_for(WallTime time) const {
  std::string stamp = iso_time(time);
  std::erase_if(stamp, [](char letter) { return letter == '-' || letter == ':'; });
  return (std::filesystem::absolute(folder) / (name_prefix() + stamp + ".warp")).lexically_normal();
}

Status IncidentFolder::save(const std::string& path, std::span<const Recording> excerpts,
                            std::span<const Incident> incidents) const {
  make_private_folder(folder);
  // Always the same name, so that a crash leaves one draft at most.
  const std::string draft = fmt::format("{}/.{}draft.warp", folder, name_prefix());
  Status status = write_recording(draft, excerpts, incidents);
  const std::int64_t size = size_of_recording(draft).value_or(0);
  if (status && size > quota_bytes)
    status = Error{fmt::format("its {} alone are over the quota", format_bytes(size)), "raise --incident-quota"};
  if (status && rename(draft.c_str(), path.c_str()) != 0) status = os_error("cannot write " + path);
  if (status) delete_oldest(folder, path, quota_bytes - size);
  if (!status && size > 0) unlink(draft.c_str());
  return status;
}

}  // namespace warpglass
