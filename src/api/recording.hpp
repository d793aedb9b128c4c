#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "analysis/analysis.hpp"
#include "store/recording.hpp"
#include "warpglass/recording.h"

// Made with `new`; warpglass_recording_free deletes it.
struct warpglass_recording {  // NOLINT(readability-identifier-naming): the C interface names it.
  warpglass_recording(warpglass::Recording rows, std::string name, warpglass::AnalysisOptions part = {})
      : recording(std::move(rows)), title(std::move(name)), options(std::move(part)) {}

  // Made on first use. Hold the mutex.
  warpglass::Result<const warpglass::Analysis*> analysis() const;

  const warpglass::Recording recording;
  const std::string title;  // of its page
  const warpglass::AnalysisOptions options;

  // Held while the recording is read, since a file has one connection.
  mutable std::mutex mutex;
  mutable std::optional<warpglass::Analysis> analysed;
  mutable std::shared_ptr<const warpglass_verdict> verdict;
};
