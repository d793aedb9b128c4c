#pragma once

#include "analysis/health/health.hpp"
#include "cli/top/history.hpp"

namespace warpglass::top {

struct Moment {
  MachineSnapshot machine;
  std::vector<DeviceHealth> health;  // one for each device
  Duration elapsed{};                // since `top` or the recording started
  std::optional<WallTime> wall;
};

// Something that the flight recorder noted.
struct Mark {
  Duration elapsed{};
  std::string text;
};

struct Playback {
  std::string file;
  Duration length{};
  double speed = 1;
  std::vector<Mark> marks;  // in the order of time
};

// All that a frame shows.
struct Model {
  std::string host;
  Moment now;
  History history{std::chrono::seconds{1}};
  bool is_paused = false;
  std::optional<Playback> replay;
};

enum class Action : std::uint8_t {
  none,
  quit,
  up,
  down,
  page_up,
  page_down,
  next_tab,
  previous_tab,
  details,
  help,
  back,
  sort,
  reverse,
  filter,
  zoom_in,
  zoom_out,
  pause,
  step_back,
  step_forward,
  seek_back,
  seek_forward,
  seek_start,
  seek_end,
  slower,
  faster,
};

// Where the model comes from: this machine, or a recording. Nothing here waits.
class Feed {
 public:
  virtual ~Feed() = default;

  virtual const Model& model() const = 0;
  // Brings the model up to a time of the monotonic clock, and says how soon to do so again.
  virtual Duration advance(Time time) = 0;
  virtual void act(Action action) = 0;
};

}  // namespace warpglass::top
