#include <list>

#include "capture/signal_inbox.hpp"
#include "engine/inputs.hpp"
#include "server/chart_route.hpp"
#include "server/feed/feed.hpp"
#include "server/serve.hpp"
#include "store/memory_chunks.hpp"

namespace warpglass {
namespace {

std::string title_of_path(std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  return std::string(file_name_of(path));
}

std::vector<std::string> titles_of(const std::vector<std::string>& paths) {
  std::vector<std::string> titles;
  std::transform(paths.begin(), paths.end(), std::back_inserter(titles), title_of_path);
  return titles.size() == 2 && titles[0] == titles[1] ? paths : titles;
}

// Takes the site, so that it closes before what it serves does.
Status serve_until_ended(Site site, SiteContent content, const SignalInbox& signals, OnReady on_ready) {
  content.mounts.push_back({.path = "/healthz",
                            .handler = [](const net::Request&) { return net::reply(200, "ok\n"); },
                            .is_quick = true,
                            .is_open = true});
  const std::vector<Mount> mounts = content.mounts;
  site.serve(std::move(content));
  if (Status told = on_ready(site.addresses()); !told) return told;
  while (!is_ended_within(signals, std::chrono::hours{1})) continue;
  for (const Mount& mount : mounts) {
    if (mount.cancel) mount.cancel();
  }
  return {};
}

}  // namespace

Status serve_recordings(const SiteOptions& options, const std::vector<std::string>& paths, OnReady on_ready) {
  auto site = Site::listen(options);
  if (!site) return site.error();
  // Before the signals are taken over, so that Ctrl-C ends a long import.
  std::vector<Recording> recordings;
  for (const std::string& path : paths) {
    auto recording = open_inputs({path});
    if (!recording) return recording.error();
    recordings.push_back(std::move(*recording));
  }
  const SignalInbox signals;
  const std::vector<std::string> titles = titles_of(paths);
  std::list<feed::Feed> feeds;
  SiteContent content;
  for (std::size_t at = 0; at < paths.size(); ++at) {
    const feed::FeedOptions settings{feed::Mode::file, titles[at], titles, site->access().read_only_token};
    content.feeds.push_back(opener_of(feeds.emplace_back(settings, std::move(recordings[at]))));
  }
  std::vector<feed::Feed*> charted;
  for (feed::Feed& each : feeds) charted.push_back(&each);
  add_chart_routes(charted, false, content);
  if (feeds.size() == 2) {
    for (feed::Feed& each : feeds) each.compare(feeds.front(), feeds.back());
  }
  Status status = serve_until_ended(std::move(*site), std::move(content), signals, on_ready);
  for (feed::Feed& each : feeds) each.cancel();
  for (feed::Feed& each : feeds) each.stop();
  return status;
}

Status serve_page(const SiteOptions& options, const std::string& title, FunctionRef<Result<std::vector<Mount>>()> open,
                  OnReady on_ready) {
  auto site = Site::listen(options);
  if (!site) return site.error();
  const SignalInbox signals;
  auto mounts = open();
  if (!mounts) return mounts.error();
  feed::Feed nothing{{feed::Mode::signal, title, {title}, site->access().read_only_token},
                     Recording{std::make_shared<MemoryChunks>(), {}, {}}};
  return serve_until_ended(std::move(*site), {{opener_of(nothing)}, std::move(*mounts)}, signals, on_ready);
}

}  // namespace warpglass
