#pragma once

#include "cli/signal/input.hpp"
#include "server/serve.hpp"

namespace warpglass::cli {

// The part of `warpglass serve` that shows a radio capture in the Signal view.
class ServedCapture {
 public:
  std::vector<Option> options();
  // By a file's name or header, or because one of the options was given.
  bool is_meant(const std::vector<std::string>& files) const;
  Status serve(const SiteOptions& site, const std::vector<std::string>& files, OnReady on_ready) const;

 private:
  InputFlags input_;
  std::string given_;
};

}  // namespace warpglass::cli
