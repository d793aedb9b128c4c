#include "analysis/kernels/operator_work.hpp"

#include <algorithm>
#include <charconv>

#include "base/numbers.hpp"

namespace warpglass {
namespace {

using Sizes = std::vector<std::int64_t>;

struct Inputs {
  std::vector<Sizes> sizes;
  std::vector<std::string_view> types;
};

// Reads what it can; the caller checks that the operands are there and fit each other.
Inputs parse_inputs(std::string_view text) {
  Inputs inputs;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '[' && ++depth == 3) inputs.sizes.emplace_back();
    if (text[at] == ']') --depth;
    if (text[at] == '"') {
      const std::size_t close = std::min(text.find('"', at + 1), text.size());
      inputs.types.push_back(text.substr(at + 1, close - at - 1));
      at = close;
    } else if (std::int64_t size = 0; depth == 3 && !inputs.sizes.empty()) {
      const auto read = std::from_chars(text.data() + at, text.data() + text.size(), size);
      if (read.ptr == text.data() + at) continue;
      inputs.sizes.back().push_back(size);
      at = read.ptr - text.data() - 1;
    }
  }
  return inputs;
}

std::optional<std::size_t> first_operand_of(std::string_view op) {
  if (op == "aten::mm" || op == "aten::bmm" || op == "aten::_scaled_mm" || op == "aten::_int_mm") return 0;
  if (op == "aten::addmm" || op == "aten::baddbmm" || op == "aten::_addmm_activation") return 1;
  return std::nullopt;
}

std::int64_t bytes_of_type(std::string_view type) {
  if (type == "double") return 8;
  if (type == "float") return 4;
  if (type == "c10::Half" || type == "c10::BFloat16") return 2;
  return type.starts_with("c10::Float8") || type == "signed char" ? 1 : 0;
}

}  // namespace

std::optional<MatrixProduct> matrix_product_of(std::string_view op, std::string_view inputs) {
  const std::optional<std::size_t> first = first_operand_of(op);
  if (!first) return std::nullopt;
  const Inputs parsed = parse_inputs(inputs);
  if (parsed.sizes.size() < *first + 2 || parsed.types.size() <= *first) return std::nullopt;
  const Sizes& left = parsed.sizes[*first];
  const Sizes& right = parsed.sizes[*first + 1];
  const std::size_t rank = left.size();
  if (rank < 2 || rank > 3 || right.size() != rank || left.back() != right[rank - 2]) return std::nullopt;
  const MatrixProduct product{.batch = rank == 3 ? left[0] : 1,
                              .m = left[rank - 2],
                              .n = right.back(),
                              .k = left.back(),
                              .element_bytes = bytes_of_type(parsed.types[*first])};
  if (std::min({product.batch, product.m, product.n, product.k, product.element_bytes}) < 1) return std::nullopt;
  return product;
}

void OperatorWork::add_op(const Span& op) {
  if (!is_set(op.inputs)) return;
  if (const auto product = matrix_product_of(catalog_.text(op.name), catalog_.text(op.inputs))) {
    open_[index_of(op.track)] = {.end = op.end(), .serial = ++ops_, .product = *product};
  }
}

void OperatorWork::add_call(const Span& call) {
  const OpenOp& op = open_[index_of(call.track)];
  if (op.serial != 0 && call.start < op.end) launches_.put(call.link, op);
}

void OperatorWork::add_product_kernel(const Span& kernel) {
  const OpenOp* const op = launches_.find(kernel.link);
  if (op == nullptr) return;

  Tally& tally = tallies_[kernel.name];
  add_saturating(tally.work.time, kernel.duration);
  Credit& last = last_credit_[kernel.track];
  if (last.serial == op->serial) {
    // One product in several kernels: fine if they have one name, but there is no telling how two names divide it.
    if (last.kernel != kernel.name) tally.shares_its_work = tallies_[last.kernel].shares_its_work = true;
    return;
  }
  last = {op->serial, kernel.name};

  const MatrixProduct& product = op->product;
  const auto [batch, m, n, k] = std::array{static_cast<double>(product.batch), static_cast<double>(product.m),
                                           static_cast<double>(product.n), static_cast<double>(product.k)};
  tally.work.flops += 2 * batch * m * n * k;
  tally.work.least_bytes += batch * (m * k + k * n + m * n) * static_cast<double>(product.element_bytes);
  if (kernel.duration >= tally.longest) {
    tally.longest = kernel.duration;
    tally.work.longest = product;
  }
}

std::optional<KernelWork> OperatorWork::work_of(NameId kernel) const {
  const auto found = tallies_.find(kernel);
  if (found == tallies_.end() || found->second.shares_its_work) return std::nullopt;
  return found->second.work.time > Duration{} ? std::optional{found->second.work} : std::nullopt;
}

}  // namespace warpglass
