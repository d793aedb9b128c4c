#include <fmt/core.h>

#include <cmath>
#include <random>

#include "base/text.hpp"
#include "formats/prices/price_table.hpp"
#include "support/environment.hpp"

namespace warpglass::formats {
namespace {

using test::error_of;
using test::must;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> lines_of(const PriceTable& table) {
  std::vector<std::string> lines;
  for (std::size_t at = 0; at < table.candles.size(); ++at) {
    const PriceCandle& c = table.candles[at];
    lines.push_back(fmt::format("{} {} {} {} {} {}", iso_8601(wall_time_at(c.time_ns), table.offsets[at]), c.open,
                                c.high, c.low, c.close, c.volume));
  }
  return lines;
}

std::vector<std::string> read(std::string_view text, const PriceOptions& options = {}) {
  return lines_of(must(parse_price_table(text, options)));
}

Result<PriceTable> read_saved(std::string_view bytes) {
  const test::TemporaryDirectory folder;
  Input input = must(Input::open(folder.write("prices.csv", bytes)));
  return read_price_table(input);
}

// The times of a table whose rows start with these.
std::string times_of(const std::vector<std::string>& cells, const PriceOptions& options = {}) {
  std::string text = "Date;Close\n";
  for (const std::string& cell : cells) text += cell + ";1.5\n";
  const auto table = parse_price_table(text, options);
  if (!table) return table.error().message + "; " + table.error().fix;
  std::vector<std::string> times;
  for (const std::string& line : lines_of(*table)) times.push_back(line.substr(0, line.find(' ')));
  return joined(times, " ");
}

TEST(PriceTable, ReadsEveryFormOfOneTable) {
  for (const std::string_view text : {
           "Date,Open,High,Low,Close,Volume\n2024-01-30,1000.5,1010,990.25,1005,1200\n2024-01-31,1005,1020,1001,1002.5,"
           "2500000\n",
           "Date,Last,Volume,Open,High,Low\r01/31/2024, $1002.5, 2500000, $1005, $1020, $1001\r01/30/2024, $1005, "
           "1200, $1000.5, $1010, $990.25",
           "\"Date\",\"Price\",\"Open\",\"High\",\"Low\",\"Vol.\",\"Change %\"\n\"Jan 31, "
           "2024\",\"1,002.5\",\"1,005.0\",\"1,020.0\",\"1,001.0\",\"2.50M\",\"-0.25%\"\n\"Jan 30, "
           "2024\",\"1,005.0\",\"1,000.5\",\"1,010.0\",\"990.25\",\"1.2K\",\"1%\"\n",
           "sep=;\r\nDatum;Eröffnung;Hoch;Tief;Schlusskurs;Volumen\r\n30.01.24;1.000,5 €;1.010 €;990,25 €;1.005 "
           "€;1.200\r\n31.01.24;1.005 €;1.020 €;1.001 €;1.002,5 €;2.500.000\r\n;;;;;\r\n",
           "<DATE>\t<OPEN>\t<HIGH>\t<LOW>\t<CLOSE>\t<TICKVOL>\t<VOL>\n2024.01.30\t1000.5\t1010\t990."
           "25\t1005\t1200\t0\n2024.01.31\t1005\t1020\t1001\t1002.5\t2.5E+06\t0\n",
           "Price,Adj "
           "Close,Close,High,Low,Open,Volume\nTicker,V,V,V,V,V,V\nDate,,,,,,\n2024-01-30,900,1005,1010,990.25,1000.5,"
           "1200\n2024-01-31,901,1002.5,1020,1001,1005,2500000\n",
           "1706572800000,1000.5,1010,990.25,1005,1200,1706659199999,5,6,7,8,0\n1706659200000000,1005,1020,1001,1002.5,"
           "2500000,1706745599999999,5,6,7,8,0\n",
           "1706659200,1001,1020,1005,1002.5,2500000\n1706572800,990.25,1010,1000.5,1005,1200\n",
           "Prices of a share\nExported,2024-02-01\n\nday,open (USD),high (USD),low (USD),close (USD),volume,SMA "
           "20\n,USD,USD,USD,USD,shares,\n45321,1000.5,1010,990.25,1005,1200,3\n45322,1005,1020,1001,1002.5,2500000,"
           "4\n",
           ",date,open,high,low,close,volume\n0,20240130,1000.5,1010,990.25,1005,1200\n1,20240131,1005,1020,1001,1002."
           "5,2500000\n",
           "\"X.Open\" \"X.High\" \"X.Low\" \"X.Close\" \"X.Volume\"\n\"2024-01-30\"  1000.5 1010 990.25 1005 "
           "1200\n\"2024-01-31\"  1005 1020 1001 1002.5 2500000\n",
           "| Volume | Close | Low | High | Open | Date |\n|---|---|---|---|---|---|\n| 1'200 | 1'005 | 990.25 | 1'010 "
           "| 1'000.5 | 30-Jan-24 |\n| 2'500'000 | 1'002.5 | 1'001 | 1'020 | 1'005 | 31-Jan-24 |\n",
           "\"t,o,h,l,c,v\"\n\"2024-01-30,1000.5,1010,990.25,1005,1200\"\n\"2024-01-31,1005,1020,1001,1002.5,"
           "2500000\"\n",
           "Päivä;Avaus;Ylin;Alin;Päätös;Vaihto\n30.1.2024;1\u00A0000,5;1\u00A0010;990,25;1\u00A0005;1\u00A0200\n31.1."
           "2024;1\u00A0005;1\u00A0020;1\u00A0001;1\u00A0002,5;2\u00A0500\u00A0000\n",
           "Date,Open,High,Low,\"Close\nprice\",Volume\n2024-01-30,1000.5,1010,990.25,1005,1200\n2024-01-31,1005,1020,"
           "1001,１００２．５,2500000\n",
       }) {
    const auto table = parse_price_table(text);
    ASSERT_TRUE(table) << text << error_of(table);
    EXPECT_THAT(lines_of(*table), ElementsAre("2024-01-30T00:00:00Z 1000.5 1010 990.25 1005 1200",
                                              "2024-01-31T00:00:00Z 1005 1020 1001 1002.5 2500000"))
        << text;
    EXPECT_TRUE(table->faults.empty()) << text << table->faults.front().summary();
  }
}

TEST(PriceTable, ReadsEachEncoding) {
  const std::string_view expected = "2024-01-30T00:00:00Z 2 2.5 2 2.5 nan";
  EXPECT_THAT(lines_of(must(read_saved("Datum;Er\xF6"
                                       "ffnung;Schluss\r\n30.01.2024;2 \x80;2,5\xA0\x80\r\n"))),
              ElementsAre(expected));
  const std::string text = "Date\tOpen\tClose\r\n2024-01-30\t2\t2.5\r\n";
  EXPECT_THAT(lines_of(must(read_saved("\xEF\xBB\xBF" + text))), ElementsAre(expected));
  std::string wide = "\xFF\xFE";
  for (const char c : text) (wide += c) += '\0';
  EXPECT_THAT(lines_of(must(read_saved(wide))), ElementsAre(expected));
}

TEST(PriceTable, ReadsEachFormOfTime) {
  for (const char* cell : {"2024-01-31 21:30",
                           "2024-01-31T21:30:00.000Z",
                           "2024/1/31 9:30 PM",
                           "1/31/24 9:30:00\u202FPM",
                           "31-Jan-2024 21:30",
                           "Wednesday, January 31st, 2024 9:30 p.m.",
                           "31. Januar 2024 21:30 Uhr",
                           "Wed Jan 31 21:30:00 2024",
                           "20240131 213000",
                           "20240131T213000Z",
                           "202401312130",
                           "20240131213000",
                           "2024年1月31日 21:30",
                           "1706736600",
                           "1706736600.0",
                           "1,706,736,600,000",
                           "1706736600000000",
                           "1706736600000000000",
                           "1.7067366e9",
                           "45322.89583",
                           "45322,8958333",
                           "31.01.2024 21:30:00.000 GMT+0000",
                           "2024-01-31 21:30:00 +0000 UTC"})
    EXPECT_EQ(times_of({cell}), "2024-01-31T21:30:00Z") << cell;
  EXPECT_EQ(times_of({"2024-03-08 00:00:00-05:00", "2024-03-11 00:00:00-0400"}),
            "2024-03-08T00:00:00-05:00 2024-03-11T00:00:00-04:00");
  EXPECT_EQ(times_of({"2024-01-31 09:15:00.25 +05:30", "2024-01-31 12:05 AM EST"}),
            "2024-01-31T09:15:00.250+05:30 2024-01-31T00:05:00-05:00");
  EXPECT_EQ(times_of({"13-Feb-62", "13-Feb-02"}), "1962-02-13T00:00:00Z 2002-02-13T00:00:00Z");
  EXPECT_EQ(times_of({"Jan-24", "2024-02", "March 2024"}),
            "2024-01-01T00:00:00Z 2024-02-01T00:00:00Z 2024-03-01T00:00:00Z");
  EXPECT_EQ(times_of({"1999", "2000"}), "1999-01-01T00:00:00Z 2000-01-01T00:00:00Z");
}

TEST(PriceTable, JoinsDateAndTime) {
  for (const std::string_view text :
       {"Date,Time,Close\n2024-01-31,09:30,1\n2024-01-31,16:00:00,2\n",
        "Time,Date,Close\n9:30 AM,1/31/2024,1\n4:00 PM,1/31/2024,2\n",
        "<TICKER>,<PER>,<DATE>,<TIME>,<CLOSE>\nA,5,20240131,93000,1\nA,5,20240131,160000,2\n",
        "Date,Time,Close\n45322,0.3958333,1\n45322,0.6666667,2\n", "2024.01.31,09:30,1\n2024.01.31,16:00,2\n",
        "2024-01-31 09:30 1\n2024-01-31 16:00 2\n",
        "unix,date,close\n1706693400,2024-01-31,1\n1706716800,2024-01-31,2\n"})
    EXPECT_THAT(read(text), ElementsAre("2024-01-31T09:30:00Z 1 1 1 1 nan", "2024-01-31T16:00:00Z 2 2 2 2 nan"))
        << text;
}

TEST(PriceTable, SettlesTheOrderOfDatesOrNamesTheFlag) {
  EXPECT_THAT(times_of({"01/02/2024", "01/03/2024", "01/04/2024"}),
              AllOf(HasSubstr("\"01/02/2024\" on line 2"), HasSubstr("--date-order")));
  EXPECT_THAT(times_of({"03/04/2024 9:30", "03/04/2024 9:31"}), HasSubstr("--date-order"));
  EXPECT_THAT(times_of({"01/13/2024", "14/01/2024"}), HasSubstr("two orders"));
  EXPECT_EQ(times_of({"01/02/2024"}, {.date_order = DateOrder::dmy}), "2024-02-01T00:00:00Z");
  EXPECT_EQ(times_of({"01/02/2024"}, {.date_order = DateOrder::mdy}), "2024-01-02T00:00:00Z");
  EXPECT_EQ(times_of({"01.02.2024"}), "2024-02-01T00:00:00Z");
  EXPECT_EQ(times_of({"12/01/2024", "13/01/2024"}), "2024-01-12T00:00:00Z 2024-01-13T00:00:00Z");
  EXPECT_EQ(times_of({"24-01-30", "24-01-31", "24-02-01"}),
            "2024-01-30T00:00:00Z 2024-01-31T00:00:00Z 2024-02-01T00:00:00Z");
  EXPECT_EQ(times_of({"11/01/2023", "12/01/2023", "01/01/2024"}),
            "2023-11-01T00:00:00Z 2023-12-01T00:00:00Z 2024-01-01T00:00:00Z");

  const PriceTable minutes =
      must(parse_price_table("Date,Close\n3/4/2024 15:58,1\n3/4/2024 15:59,1\n3/5/2024 9:30,1\n"));
  EXPECT_THAT(lines_of(minutes).back(), HasSubstr("2024-03-05T09:30"));
  ASSERT_EQ(minutes.notes.size(), 1);
  EXPECT_THAT(minutes.notes[0].fix, HasSubstr("--date-order"));
}

TEST(PriceTable, SettlesTheDecimalMarkOrNamesTheFlag) {
  const std::string_view doubtful = "Date\tClose\n2024-01-30\t4,126\n";
  EXPECT_THAT(parse_price_table(doubtful).error().fix, HasSubstr("--decimal"));
  EXPECT_THAT(read(doubtful, {.decimal_mark = DecimalMark::comma})[0], HasSubstr(" 4.126 "));
  EXPECT_THAT(read("Date,Close\n2024-01-30,\"4,126\"\n")[0], HasSubstr(" 4126 "));
  EXPECT_THAT(read("Date;Close;Volume\n2024-01-30;4.126;7.459.400\n")[0], HasSubstr(" 4126 7459400"));
  EXPECT_THAT(read("Date;Close\n2024-01-30;1.002\n2024-01-31;998\n")[0], HasSubstr(" 1002 "));
  EXPECT_THAT(read("Date;Close\n2024-01-30;0,000\n2024-01-31;1,002\n")[1], HasSubstr(" 1.002 "));
}

TEST(PriceTable, ReadsNumbersAsTheyAreWritten) {
  const auto value = [](std::string_view cell) {
    const auto number = WrittenNumber::read(cell);
    return number ? number->value(DecimalMark::point) : std::nullopt;
  };
  for (const char* cell : {"-37.63", "(37.63)", "($37.63)", "-$37.63", "$-37.63", "37.63-", "\u221237.63", "USD -37.63",
                           "-3.763E+01", "=\"-37.63\""})
    EXPECT_EQ(value(cell), -37.63) << cell;
  EXPECT_EQ(value("1,23,456.5"), 123456.5);
  EXPECT_EQ(value("8.03B"), 8'030'000'000);
  EXPECT_EQ(value(".5"), 0.5);
  for (const char* cell :
       {"", "abc", "about 12", "12,5", "1.2.3", "1e999", "inf", "NaN", "#REF!", "(12", "--12", "12 34", "0x10", "1/2"})
    EXPECT_EQ(value(cell), std::nullopt) << cell;
}

TEST(PriceTable, ReportsFaultyRowsByLine) {
  const PriceTable table =
      must(parse_price_table("Date,Open,High,Low,Close,Volume\r\n"
                             "2024-01-01,1,3,1,2,10\r\n"
                             "\r\n"
                             "2024-01-02,null,null,null,null,null\r\n"
                             "2024-02-30,1,3,1,2,10\r\n"
                             "2024-01-03,\"1,3,1,2,10\r\n"
                             "2024-01-01,1,3,1,2,10\r\n"
                             "2024-01-01,1,3,1,3,10\r\n"
                             "2024-01-04,1,1.5,1,2,10\r\n"
                             "2024-01-05,,,,2,\r\n"
                             "2024-01-06,0,0,0,2,0\r\n"
                             "2024-01-07,1,3,1,2,many\r\n"
                             "2024-01-08,,3,1,2,10\r\n"
                             "2024-01-09,1,000,3,1,2,10\r\n"
                             "2024-01-10,1,3"));
  EXPECT_THAT(lines_of(table), ElementsAre("2024-01-01T00:00:00Z 1 3 1 2 10", "2024-01-04T00:00:00Z 1 1.5 1 2 10",
                                           "2024-01-05T00:00:00Z 2 2 2 2 nan", "2024-01-06T00:00:00Z 2 2 2 2 0",
                                           "2024-01-07T00:00:00Z 1 3 1 2 nan"));
  std::vector<std::string> summaries;
  for (const FaultyRows& rows : table.faults) summaries.push_back(rows.summary());
  EXPECT_THAT(
      summaries,
      ElementsAre("6 rows cannot be read and are left out: lines 4-6, 13-15 (line 4: the close is \"null\")",
                  HasSubstr("repeats an earlier one and is left out: line 7"),
                  HasSubstr("line 8 (the same time as line 2)"), HasSubstr("line 9 (the high of 1.5 is below 2)"),
                  HasSubstr("kept without them: line 11"), HasSubstr("line 12 (the volume is \"many\")")));
}

TEST(PriceTable, ChoosesAmongSymbols) {
  for (const std::string_view text :
       {"date,symbol,close\n2024-01-30,AAA,1\n2024-01-30,BBB,2\n",
        "Price,Close,Close\nTicker,AAA,BBB\nDate,,\n2024-01-30,1,2\n", "Date,AAA,BBB\n2024-01-30,1,2\n"}) {
    const auto open = parse_price_table(text);
    ASSERT_FALSE(open) << text;
    EXPECT_THAT(open.error().fix, HasSubstr("--symbol"));
    EXPECT_THAT(read(text, {.symbol = "bbb"}), ElementsAre("2024-01-30T00:00:00Z 2 2 2 2 nan")) << text;
    EXPECT_THAT(error_of(parse_price_table(text, {.symbol = "CCC"})), HasSubstr("CCC"));
  }
}

TEST(PriceTable, TellsUnnamedColumnsByTheirValues) {
  std::mt19937 random{1};
  std::vector<PriceCandle> walk;
  for (int day = 0, price = 500; day < 60; ++day) {
    const int open = price;
    price += static_cast<int>(random() % 21) - 10;
    walk.push_back({(1'700'006'400 + 86'400LL * day) * 1'000'000'000, 1.0 * open, std::max(open, price) + 1.0 + day % 3,
                    std::min(open, price) - 1.0 - day % 2, 1.0 * price, 9000.0 + day % 7});
  }
  for (const char* layout : {"{0},{1},{2},{3},{4},{5}\n", "{0},{3},{2},{1},{4},{5}\n", "{0},{1},{4},{2},{3},{5}\n",
                             "{0},{4},{5},{1},{2},{3}\n", "{0},{1},{2},{3},{4},{6},{5}\n"}) {
    std::string text;
    for (const PriceCandle& c : walk)
      text += fmt::format(fmt::runtime(layout), c.time_ns / 1'000'000'000, c.open, c.high, c.low, c.close, c.volume,
                          0.9 * c.close);
    EXPECT_EQ(read(text), lines_of({walk, std::vector<UtcOffset>(walk.size())})) << layout;
  }
  EXPECT_THAT(read("x,2024-01-30,7,1,2\n", {.columns = must(parse_price_roles("skip,date,volume,open,close"))}),
              ElementsAre("2024-01-30T00:00:00Z 1 2 1 2 7"));
  EXPECT_THAT(read("Date,Open,Low,Close\n2024-01-30,1,,2\n"), ElementsAre("2024-01-30T00:00:00Z 1 2 1 2 nan"));
  EXPECT_THAT(read("Date,Last,Avaus,High,Low;;\n2024-01-30,2,1,3,0.5,,a remark;;\n"),
              ElementsAre("2024-01-30T00:00:00Z 1 3 0.5 2 nan"));
  EXPECT_THAT(read("20240130 170000;1;3;1;2;0\n"), ElementsAre("2024-01-30T17:00:00Z 1 3 1 2 0"));
  EXPECT_THAT(read("Day,Month,Year,Close\n30,1,2024,2\n"), ElementsAre("2024-01-30T00:00:00Z 2 2 2 2 nan"));
  EXPECT_THAT(read("observation_date,DGS10\n2024-01-30,4.06\n"),
              ElementsAre("2024-01-30T00:00:00Z 4.06 4.06 4.06 4.06 nan"));
}

TEST(PriceTable, AHeaderAloneIsAnEmptyTable) {
  for (const char* text : {"Date,Open,High,Low,Close\n", "Datum;Schlusskurs\r\n"}) {
    const PriceTable table = must(parse_price_table(text));
    EXPECT_TRUE(table.candles.empty());
    EXPECT_THAT(table.notes.at(0).message, HasSubstr("no rows"));
  }
}

TEST(PriceTable, SaysWhyItCannotRead) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "empty"},

           {"Some words.\n", "no row with a time"},
           {"Open,Close\n1,2\n3,4\n", "no column holds dates"},
           {"Date,Close\n01:00.0,2\n", "holds no dates"},
           {"Date,Close\n2024-01-30,x\n", "the close is \"x\""},
           {"Date,Volume\n2024-01-30,5\n", "no column holds prices"},
           {"time,close\n1.63797E+12,1\n1.63797E+12,2\n", "lost their last digits"},
           {"Date,Open,High,Low,Close\n2024-01-30,1,5,3,5,1,2,2,5\n", "seem to hold the separator"},
           {"PK\3\4", "save"},
           {"<!DOCTYPE html>", "HTML"},
           {std::string("\x89PNG\0\0\0", 7), "binary"},
           {std::string(100'000, 'x'), "longer than the limit"}}) {
    const auto table = read_saved(text);
    ASSERT_FALSE(table) << cause;
    EXPECT_THAT(table.error().message + table.error().fix, HasSubstr(cause));
  }
}

TEST(PriceTable, SurvivesDamageAnywhere) {
  const std::string whole =
      "Date;Time;Open;High;Low;Close;Vol.\n30.01.24;9:30 AM;1,5;2;1;\"1,75\";2K\n31.01.24;9:30+01:00;1,5;2;1;(1);3\n";
  constexpr std::string_view kBytes = "0123456789;,.:-/\"\n eE(T\xFF";
  std::mt19937 random{2};
  int tables = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text = whole.substr(0, trial % 3 == 0 ? 1 + random() % whole.size() : whole.size());
    for (int change = 0; change < 3; ++change) text[random() % text.size()] = kBytes[random() % kBytes.size()];
    const auto table = parse_price_table(text);
    if (!table) continue;
    ++tables;
    for (const PriceCandle& c : table->candles)
      ASSERT_TRUE(std::isfinite(c.open + c.high + c.low + c.close) && is_within_years(wall_time_at(c.time_ns))) << text;
  }
  EXPECT_GT(tables, 1000);
}

}  // namespace
}  // namespace warpglass::formats
