#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "formats/json/parser.hpp"
#include "market/backoff.hpp"
#include "market/intervals.hpp"
#include "market/ledger.hpp"
#include "support/environment.hpp"

namespace warpglass::market {
namespace {

using namespace std::chrono_literals;
using test::must;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr WallTime kMidnight{1'700'006'400s};

std::vector<std::string> shown(const std::vector<PriceCandle>& candles) {
  std::vector<std::string> lines;
  lines.reserve(candles.size());
  for (const PriceCandle& c : candles)
    lines.push_back(fmt::format("{}: {} {} {} {} {}", (wall_time_at(c.time_ns) - kMidnight) / 1s, c.open, c.high, c.low,
                                c.close, c.volume));
  return lines;
}

// An exchange with a trade every few seconds, which has got as far as `happened`.
struct Tape {
  std::vector<Trade> trades;
  std::size_t happened = 0;
  bool lists_trades = true;
  int pages_of_candles = 0;

  Tape(int count, Duration step) {
    std::mt19937 random{7};
    const auto up_to = [&](unsigned limit) { return static_cast<double>(random() % limit); };
    for (int id = 0; id < count; ++id) trades.push_back({id, kMidnight + id * step, 100 + up_to(50), 1 + up_to(9)});
  }

  std::vector<PriceCandle> candles(Duration interval, WallTime start, WallTime end = WallTime::max()) const {
    std::vector<PriceCandle> all;
    for (const Trade& trade : std::span{trades}.first(happened)) {
      if (trade.time < start || trade.time >= end) continue;
      const std::int64_t time = nanoseconds(trade.time) / interval.count() * interval.count();
      if (all.empty() || all.back().time_ns != time) all.push_back({time, trade.price, trade.price, trade.price, 0, 0});
      PriceCandle& c = all.back();
      c = {time,
           c.open,
           std::max(c.high, trade.price),
           std::min(c.low, trade.price),
           trade.price,
           c.volume + trade.size};
    }
    return all;
  }

  void send(Ledger& ledger, std::size_t id) {
    happened = std::max(happened, id + 1);
    ledger.take({.trades = {trades[id]}}, Time{});
  }

  void serve(Ledger& ledger) {
    for (int round = 0; !ledger.is_settled(); ++round) {
      ASSERT_LT(round, 200);
      const auto errand = ledger.next_errand(Time{1s});
      if (!errand) continue;
      if (const auto* range = std::get_if<CandlesWanted>(&errand->wanted)) {
        ++pages_of_candles;
        EXPECT_LE((range->end - range->start) / range->granularity, 300);
        ledger.finish(*errand, candles(range->granularity, range->start, range->end));
      } else if (!lists_trades) {
        ledger.fail(*errand, {"refused"});
      } else {
        const auto& wanted = std::get<TradesWanted>(errand->wanted);
        const auto end = wanted.below ? wanted.below->id : static_cast<TradeId>(happened);
        const TradeId first = std::max<TradeId>(0, end - std::min(wanted.count, kMostTradesInPage));
        ledger.finish(*errand, std::vector(trades.begin() + first, trades.begin() + end), Time{});
      }
    }
  }
};

TEST(Ledger, GivesTheSameCandlesWhateverIsLostRepeatedOrReordered) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random{seed};
    Tape tape{400, 2s};
    std::vector<std::size_t> order{0};
    for (std::size_t id = 1; id < tape.trades.size(); ++id) order.insert(order.end(), random() % 3, id);
    for (std::size_t at = 0; at + 5 < order.size(); ++at) std::swap(order[at], order[at + random() % 5]);
    std::map<std::int64_t, PriceCandle> told;
    Ledger ledger{1min, 0, {.on_candle = [&](const PriceCandle& candle) { told[candle.time_ns] = candle; }}};
    for (const std::size_t id : order) tape.send(ledger, id);
    tape.happened = tape.trades.size();
    ledger.take({.last_id = tape.trades.back().id, .time = tape.trades.back().time}, Time{});
    tape.serve(ledger);

    ASSERT_EQ(shown(ledger.candles()), shown(tape.candles(1min, kMidnight))) << seed;
    std::vector<PriceCandle> heard;
    heard.reserve(told.size());
    for (const auto& [time, candle] : told) heard.push_back(candle);
    EXPECT_EQ(shown(heard), shown(ledger.candles()));
    const TradeCounts counts = ledger.counts();
    EXPECT_EQ(counts.counted, 400);
    EXPECT_EQ(counts.counted - counts.recovered + counts.repeated, order.size());
    EXPECT_EQ(counts.missing, 0);
  }
}

TEST(Ledger, WaitsForAReorderedTradeBeforeFetchingIt) {
  Tape tape{3, 1s};
  Ledger ledger{1min, 0, {}};
  tape.send(ledger, 0);
  tape.send(ledger, 2);
  EXPECT_FALSE(ledger.next_errand(Time{10ms}));
  EXPECT_TRUE(ledger.next_errand(Time{1s}));
  tape.send(ledger, 1);
  EXPECT_FALSE(ledger.next_errand(Time{1s}));
}

TEST(Ledger, CountsALastMatchOnlyWhenItHappenedInAnOutage) {
  const Tape tape{3, 1s};
  Ledger ledger{1min, 0, {}};
  ledger.take({.trades = {tape.trades[0]}, .is_last_match = true}, Time{});
  ledger.take({.trades = {tape.trades[0]}, .is_last_match = true}, Time{});
  EXPECT_TRUE(ledger.candles().empty());
  ledger.take({.trades = {tape.trades[1]}, .is_last_match = true}, Time{});
  EXPECT_EQ(ledger.candles().at(0).volume, tape.trades[1].size);
}

TEST(Ledger, FetchesTheNewestTradesWhenAMessageIsLost) {
  Tape tape{3, 1s};
  Ledger ledger{1min, 0, {}};
  ledger.take({.trades = {tape.trades[1]}, .sequence = 0}, Time{});
  ledger.note_new_connection();
  ledger.take({.sequence = 0}, Time{});
  EXPECT_TRUE(ledger.is_settled());
  tape.happened = 3;
  ledger.take({.sequence = 2}, Time{});
  tape.serve(ledger);
  EXPECT_EQ(shown(ledger.candles()), shown(tape.candles(1min, kMidnight + 1s)));
}

TEST(Ledger, JoinsPagesOfHistoryToTradesWithoutCountingAnyTwice) {
  for (const Duration interval : {Duration{1min}, Duration{2min}, Duration{20s}}) {
    Tape tape{9000, 7s};
    Ledger ledger{interval, 400, {}};
    constexpr std::size_t kFirst = 8003;
    const WallTime start = interval_start(tape.trades[kFirst].time, interval) - 400 * interval;
    for (std::size_t id = kFirst; id < kFirst + 60; ++id) {
      tape.send(ledger, id);
      tape.serve(ledger);
      ASSERT_EQ(shown(ledger.candles()), shown(tape.candles(interval, start))) << id;
    }
    // The candle in which we came in is fetched again once it is over.
    EXPECT_EQ(tape.pages_of_candles, interval == 20s ? 0 : interval == 1min ? 3 : 4);
  }
}

TEST(Ledger, TakesTheExchangesCandlesForTradesThatCannotBeFetched) {
  for (const std::size_t lost : {500, 20'000}) {
    Tape tape{21'000, 1s};
    tape.lists_trades = lost > 500;
    std::vector<std::string> warnings;
    Ledger ledger{1min, 0, {.on_warning = [&](const Error& error) { warnings.push_back(error.message); }}};
    for (std::size_t id = 0; id < lost + 200; id += id == 30 ? lost + 1 : 1) {
      tape.send(ledger, id);
      tape.serve(ledger);
    }
    EXPECT_EQ(shown(ledger.candles()), shown(tape.candles(1min, kMidnight)));
    EXPECT_THAT(warnings, ElementsAre(HasSubstr(lost > 500 ? "20,000 trades are missing" : "refused")));
  }
}

TEST(Coinbase, ReadsBothFeeds) {
  formats::JsonParser parser;
  const auto news = [&](std::string_view text) { return read_news(*parser.parse_text(text), "A-B"); };
  const FeedNews match = news(
      R"({"type":"match","trade_id":5,"size":"0.5","price":"2.25","product_id":"A-B","sequence":9,"time":"2023-11-15T00:00:01.5Z"})");
  ASSERT_EQ(match.trades.size(), 1);
  EXPECT_EQ(match.trades[0].time, kMidnight + 1500ms);
  EXPECT_EQ(match.trades[0].price, 2.25);
  EXPECT_FALSE(match.sequence);

  const FeedNews batch = news(
      R"({"channel":"market_trades","timestamp":"2023-11-15T00:00:02.000000001Z","sequence_num":3,"events":[{"trades":[
      {"product_id":"A-B","trade_id":"10","price":"2","size":"1","time":"2023-11-15T00:00:01Z"},
      {"product_id":"C-D","trade_id":"4","price":"2","size":"1","time":"2023-11-15T00:00:01Z"},
      {"product_id":"A-B","trade_id":"11","price":"NaN","size":"1","time":"2023-11-15T00:00:01Z"},
      {"product_id":"A-B","trade_id":"9","price":"3","size":"1","time":"2023-11-15T00:00:00Z"}]}]})");
  ASSERT_EQ(batch.trades.size(), 2);
  EXPECT_EQ(batch.trades[0].id, 9);
  EXPECT_EQ(batch.malformed_trades, 1);
  EXPECT_EQ(batch.sequence, 3);
  EXPECT_EQ(batch.time, kMidnight + 2s + 1ns);

  EXPECT_EQ(news(R"({"type":"heartbeat","last_trade_id":20,"product_id":"A-B"})").last_id, 20);
  EXPECT_EQ(news(R"({"type":"error","message":"No","reason":"never"})").error, "No: never");
  for (const char* other : {R"({"type":"ticker","trade_id":5,"product_id":"A-B"})",
                            R"({"channel":"market_trades","events":[1,{"trades":3}]})", "[1]"})
    EXPECT_TRUE(news(other).trades.empty());
}

TEST(Coinbase, ReadsBothKindsOfPage) {
  const CandlesWanted wanted{kMidnight, kMidnight + 2min, 1min};
  const auto expected = ElementsAre("0: 3 4 1 2 5", "60: 2 2 2 2 0.5");
  EXPECT_THAT(shown(must(read_candles_page("[[1700006460,2,2,2,2,0.5],[1700006400,1,4,3,2,5],[1700006340,1,1,1,1,1]]",
                                           wanted))),
              expected);
  EXPECT_THAT(shown(must(read_candles_page(
                  R"({"candles":[{"start":"1700006460","low":"2","high":"2","open":"2","close":"2","volume":"0.5"},
      {"volume":"5","open":"3","high":"4","low":"1","close":"2","start":"1700006400"}]})",
                  wanted))),
              expected);
  for (const char* bad : {"[[1700006400,1]]", R"({"message":"NotFound"})", "<html>"})
    EXPECT_FALSE(read_candles_page(bad, wanted)) << bad;
  EXPECT_EQ(must(parse_product("btc/usd")), "BTC-USD");
  EXPECT_FALSE(parse_product("A-B\"]"));
}

TEST(Intervals, MergeCandlesIntoWeeksFromMonday) {
  std::vector<PriceCandle> days;
  days.reserve(7);
  for (int day = 0; day < 7; ++day)
    days.push_back({nanoseconds(kMidnight + day * 24h), 1.0 + day, 10.0 + day, -1.0 * day - 1, 2.0 + day, 1});
  // The first is a Wednesday.
  EXPECT_THAT(shown(merged_candles(days, must(parse_interval("1w")))),
              ElementsAre("-172800: 1 14 -5 6 5", "432000: 6 16 -7 8 2"));
  EXPECT_EQ(interval_start(WallTime{-1s}, 1min), WallTime{-1min});
  EXPECT_EQ(interval_name(must(parse_interval("120m"))), "2h");
  for (const char* bad : {"0", "1.5s", "53w", "-1w", "soon"}) EXPECT_FALSE(parse_interval(bad)) << bad;
}

TEST(Backoff, DoublesUpToItsLimit) {
  Backoff backoff{4s, 20s};
  for (const Duration least : {4s, 8s, 16s, 20s, 20s})
    EXPECT_THAT(backoff.next(), testing::AllOf(testing::Ge(least), testing::Le(least + least / 4)));
  backoff.reset();
  EXPECT_LE(backoff.next(), 5s);
}

}  // namespace
}  // namespace warpglass::market
