#pragma once

#include <deque>
#include <list>

#include "engine/watch/incident_folder.hpp"
#include "engine/watch/webhook.hpp"

namespace warpglass {

struct FlightOptions {
  Duration before = std::chrono::minutes{1};
  Duration after = std::chrono::seconds{10};
  IncidentFolder folder;
  std::optional<Webhook> webhook;

  // For how long rows must be kept.
  Duration kept() const;
};

struct HandledIncident {
  Incident incident;
  std::string recording;  // empty when none was saved
};

struct FlightLog {
  static constexpr std::size_t kListed = 20;

  std::deque<HandledIncident> latest;  // newest first
  std::int64_t incidents = 0;
  std::int64_t failed_saves = 0;
  std::int64_t failed_calls = 0;
};

// Saves the time before an incident at once, in case the host goes down, calls the webhook, and saves again when the
// time after it has passed. The disk and the network are used from other threads, and never waited for.
class FlightRecorder {
 public:
  using Excerpts = std::function<Result<std::vector<Recording>>(TimeRange)>;
  // Told of each incident, and of what fails.
  using Tell = std::function<void(std::string_view label, const Error&)>;

  FlightRecorder(FlightOptions options, Excerpts excerpts, Tell tell);

  void add(const Incident& incident);
  void step(Time time);
  bool is_saving() const { return saving_.has_value(); }
  // Saves what there is of the time after, and lets calls end, until the deadline.
  void finish(Time deadline);
  const FlightLog& log() const { return log_; }

 private:
  // Work on a thread that can be left behind.
  class Errand {
   public:
    explicit Errand(std::function<Status(const StopSignal&)> work);
    // Gives it once.
    std::optional<Status> outcome();

   private:
    std::shared_ptr<Status> outcome_ = std::make_shared<Status>(Error{"it ran out of memory or threads"});
    Worker worker_;
  };

  // Incidents that are close together share a recording.
  struct Episode {
    std::string path;
    Time end;
    std::vector<Incident> incidents;
    std::size_t saved = 0;  // how many of them a save has been started for
    std::size_t announced = 0;
    bool is_on_disk = false;
    bool is_final = false;
  };

  void start_save(Time time);
  void end_save(const Status& status);
  void announce(Episode& episode, std::size_t count);
  void tend_calls();

  FlightOptions options_;
  Excerpts excerpts_;
  Tell tell_;
  FlightLog log_;
  std::list<Episode> episodes_;
  std::optional<Errand> saving_;
  Episode* being_saved_ = nullptr;
  std::deque<HandledIncident> waiting_calls_;
  std::list<Errand> calls_;
};

}  // namespace warpglass
