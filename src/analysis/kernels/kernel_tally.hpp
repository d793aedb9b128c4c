#pragma once

#include <unordered_map>

#include "analysis/kernels/kernel_facts.hpp"
#include "base/function_ref.hpp"
#include "model/catalog.hpp"

namespace warpglass {

// One launch of a kernel.
struct KernelRun {
  Time start;
  Duration duration{};
  Duration exposed{};
  Duration alone{};
  Duration cut{};  // from an overrun
  DeviceId device{};
  NameId name{};
  ShapeId shape{};
};

// Sums launches by name, and within a name by shape.
class KernelTally {
 public:
  // To find erratic kernels, it must keep some durations in order.
  explicit KernelTally(bool finds_erratic) : finds_erratic_(finds_erratic) {}

  void add(const KernelRun& run);
  void add(const KernelTally& other);
  bool empty() const { return names_.empty(); }
  // Most time first. `complete` adds what others know of each.
  std::vector<Kernel> kernels(const Catalog& catalog, FunctionRef<void(NameId, Kernel&)> complete) const;

 private:
  struct OfName {
    NameId name{};
    Distribution durations;
    std::int64_t overruns = 0;
    Duration overrun_time{};
    std::vector<std::uint32_t> shapes;
  };
  struct OfShape {
    std::uint32_t owner = 0;
    DeviceId device{};
    ShapeId shape{};
    Launches launches;
    std::vector<float> first_durations;
  };
  struct Key {
    DeviceId device;
    NameId name;
    ShapeId shape;

    bool operator==(const Key&) const = default;
  };
  struct KeyHash {
    std::size_t operator()(const Key& key) const noexcept;
  };

  OfShape& shape_for(Key key);
  Kernel kernel_of(const OfName& tally, const Catalog& catalog) const;

  bool finds_erratic_;
  Duration total_{};
  std::size_t kept_durations_ = 0;
  std::vector<OfName> names_;
  std::vector<OfShape> shapes_;
  std::unordered_map<NameId, std::uint32_t> name_places_;
  std::unordered_map<Key, std::uint32_t, KeyHash> shape_places_;
};

}  // namespace warpglass
