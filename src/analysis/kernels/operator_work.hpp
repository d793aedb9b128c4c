#pragma once

#include <unordered_map>

#include "analysis/kernels/kernel_facts.hpp"
#include "analysis/recent_links.hpp"
#include "model/catalog.hpp"
#include "model/timeline.hpp"

namespace warpglass {

// From a PyTorch operator's name and recorded inputs, `[[[64,128],[128,32]],["float","float"]]`. Empty for other
// operators: the work of a convolution or of attention depends on arguments that are not among the shapes.
std::optional<MatrixProduct> matrix_product_of(std::string_view op, std::string_view inputs);

// Follows matrix products from their operator, through the launch calls inside it, to their kernels.
class OperatorWork {
 public:
  explicit OperatorWork(const Catalog& catalog) : catalog_(catalog), open_(catalog.tracks.id_limit()) {}

  // All in order of start.
  void add_op(const Span& op);
  void add_call(const Span& call);
  // Takes only the kernels that multiply, not their helpers.
  void add_product_kernel(const Span& kernel);

  std::optional<KernelWork> work_of(NameId kernel) const;

 private:
  struct OpenOp {
    Time end;
    std::uint64_t serial = 0;
    MatrixProduct product;
  };
  struct Credit {
    std::uint64_t serial = 0;
    NameId kernel{};
  };
  struct Tally {
    KernelWork work;
    Duration longest{};
    bool shares_its_work = false;
  };

  const Catalog& catalog_;
  std::vector<OpenOp> open_;  // by track
  std::uint64_t ops_ = 0;
  RecentLinks<OpenOp> launches_;
  std::unordered_map<TrackId, Credit> last_credit_;
  std::unordered_map<NameId, Tally> tallies_;
};

}  // namespace warpglass
