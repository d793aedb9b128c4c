#pragma once

#include "cli/top/model.hpp"
#include "model/reader.hpp"

namespace warpglass::top {

// Plays a recording back. It is read once, into a bounded number of steps.
class ReplayFeed final : public Feed {
 public:
  // Without a step, it takes the shortest that the recording's length allows.
  static Result<ReplayFeed> load(const Reader& reader, std::string file, std::optional<Duration> step);

  const Model& model() const override { return model_; }
  Duration advance(Time time) override;
  void act(Action action) override;

  // Counted from the first sample.
  void seek(Duration position);

 private:
  // A snapshot has room for every sensor, and a recording holds few of them.
  struct PackedDevice {
    std::vector<std::pair<Sensor, double>> values;
    DeviceHealth health;
  };
  struct Packed {
    Duration elapsed{};
    std::vector<PackedDevice> devices;
  };

  void keep(const Moment& moment);
  void change_speed(int by);

  Model model_;
  std::vector<Packed> moments_;
  Time origin_;
  Duration position_{};
  std::optional<Time> last_advance_;
};

}  // namespace warpglass::top
