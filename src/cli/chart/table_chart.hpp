#pragma once

#include "base/json_writer.hpp"
#include "cli/chart/request.hpp"

namespace warpglass::cli {

// A table of prices, made ready to draw as the flags ask.
class TableChart {
 public:
  // `name` is the title when neither the flags nor the table give one.
  static Result<TableChart> make(formats::PriceTable table, const ChartRequest& request, const std::string& name);

  const formats::PriceTable& table() const { return table_; }
  // It borrows from this object.
  chart::Chart chart() const;
  SharedChartSettings settings() const { return settings_; }
  // On the clock of the labels, as if that were UTC.
  const std::vector<PriceCandle>& drawn() const { return drawn_; }
  std::size_t shown() const { return end_ - first_; }
  // Those in the range, with their true times.
  void write_candles(JsonWriter& json) const;

 private:
  void move_to_labels_clock(std::optional<formats::UtcOffset> offset);
  void take_merged(std::vector<PriceCandle> merged);
  // Gives the length of the candles then, as traders name it.
  std::string merge(const ChartRequest& request);
  Status check_prices(const ChartRequest& request);
  Status choose_range(const ChartRequest& request);

  formats::PriceTable table_;
  std::vector<PriceCandle> drawn_;
  SharedChartSettings settings_;
  std::size_t first_ = 0;
  std::size_t end_ = 0;
};

// The key "candles". `offsets` is empty for UTC.
void write_price_candles(JsonWriter& json, std::span<const PriceCandle> candles,
                         std::span<const formats::UtcOffset> offsets = {});

}  // namespace warpglass::cli
