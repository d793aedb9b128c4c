#include "cli/chart/modes.hpp"

namespace warpglass::cli {
namespace {

class ChartCommand final : public Command {
 public:
  Usage usage() const override {
    return {.name = "chart",
            .operands = "FILE...",
            .summary = "Draw tables of prices, a live market or a recording's series",
            .examples =
                "  warpglass chart SPY.csv -o spy.png --last 200 -i sma:50,bollinger\n"
                "  warpglass chart prices/*.csv -o charts/\n"
                "  warpglass chart train.warp --series power_watts\n"
                "  warpglass chart --coinbase BTC-USD --serve\n"};
  }

  std::vector<Option> options() override { return request_.options(); }

  Result<int> run(const std::vector<std::string>& operands) override {
    if (const Status checked = request_.check(operands.size()); !checked) return checked.error();
    return request_.is_market() ? chart_market(request_) : chart_files(request_, operands);
  }

 private:
  ChartRequest request_;
};

}  // namespace

std::unique_ptr<Command> chart_command() { return std::make_unique<ChartCommand>(); }

}  // namespace warpglass::cli
