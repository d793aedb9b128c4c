#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "engine/signal/capture_samples.hpp"
#include "net/http.hpp"
#include "server/signal/capture_pictures.hpp"

namespace warpglass::service {

// What the dashboard's Signal view asks about one capture. It is scanned meanwhile, on a thread of its own.
class CaptureRoutes {
 public:
  static constexpr const char* kPrefix = "/api/signal/";

  CaptureRoutes(const formats::Capture& capture, std::string name);
  CaptureRoutes(const CaptureRoutes&) = delete;
  ~CaptureRoutes();

  // May take seconds. Any number of threads may call it.
  net::Response answer(const net::Request& request) const;
  // Ends the work in hand, whose requests then fail.
  void cancel() { is_cancelled_ = true; }

 private:
  std::string description() const;
  std::string bursts() const;
  Result<Region> region_of(std::string_view target) const;
  Result<Picture> constellation(std::string_view target, const Region& region) const;
  Result<Picture> picture(std::string_view name, std::string_view target) const;

  formats::Capture capture_;
  CaptureSamples samples_;
  std::string name_;
  std::atomic<bool> is_cancelled_ = false;
  std::atomic<double> scanned_share_ = 0;
  mutable std::mutex mutex_;
  std::optional<Result<scan::Scan>> scan_;
  std::thread scanner_;
};

}  // namespace warpglass::service
