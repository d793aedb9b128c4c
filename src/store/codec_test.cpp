#include <cmath>
#include <random>

#include "store/chunk_codec.hpp"
#include "store/column_codec.hpp"
#include "store/decimal_column.hpp"
#include "support/environment.hpp"

namespace warpglass::test {
namespace {

using testing::HasSubstr;

template <class Values>
Values round_trip(const Values& values) {
  ColumnWriter writer;
  writer.add("x", values);
  const std::string bytes = writer.take();
  Values read;
  must(must(ColumnReader::open(bytes, values.size())).read("x", read));
  return read;
}

TEST(Columns, KeepIntegersOfEveryWidth) {
  std::mt19937_64 random{1};
  for (int bits = 1; bits <= 64; ++bits) {
    Integers values{INT64_MIN >> (64 - bits), INT64_MAX >> (64 - bits)};
    for (int row = 0; row < bits * 9; ++row) values.push_back(static_cast<std::int64_t>(random()) >> (64 - bits));
    EXPECT_EQ(round_trip(values), values);
    std::sort(values.begin(), values.end());
    EXPECT_EQ(round_trip(values), values);
  }
}

TEST(Columns, KeepDoublesExactly) {
  const std::vector<std::vector<double>> cases{
      {99.88, 0.01022, 0, -3.5, 310400000},        {0, 0}, {1.0 / 3, 2}, {1e300, 1e-300}, {85520809984, 0.001},
      {std::numeric_limits<double>::infinity(), 1}};
  for (const auto& values : cases) EXPECT_EQ(round_trip(values), values);
  EXPECT_TRUE(std::isnan(round_trip(std::vector{1.5, std::nan("")})[1]));
}

TEST(Columns, GiveNeighbouringDecimalsNeighbouringCodes) {
  const DecimalColumn column = to_decimal_column({9.999, 10, 10.01});
  EXPECT_EQ(column.codes[1] - column.codes[0], 1);
  EXPECT_EQ(column.codes[2] - column.codes[1], 1);
}

TEST(Columns, KeepText) {
  const Texts texts{"", std::string(70'000, 'x'), std::string("a\0b", 3)};
  EXPECT_EQ(round_trip(texts), texts);
}

TEST(Chunks, SkipColumnsOfALaterVersion) {
  const std::vector<Event> events{{.start = time_at(5)}};
  Chunk chunk = encode_chunk(events);
  ColumnWriter later;
  later.add("colour", Texts{"red"});
  std::vector<Event> read;
  must(decode_chunk(chunk.info, chunk.data + later.take(), Catalog{}, read));
  EXPECT_EQ(read, events);
}

TEST(Chunks, RefuseIdsThatTheCatalogLacks) {
  const Chunk chunk = encode_chunk(std::vector<Span>{{.track = TrackId{9}}});
  std::vector<Span> read;
  EXPECT_THAT(error_of(decode_chunk(chunk.info, chunk.data, Catalog{}, read)), HasSubstr("damaged"));
}

TEST(Chunks, NoticeDamageToTheirValues) {
  std::vector<Span> spans;
  spans.reserve(300);
  for (int row = 0; row < 300; ++row) spans.push_back({time_at(std::int64_t{row} * row), Duration{row % 7}});
  const Chunk chunk = encode_chunk(spans);
  std::vector<Span> read;
  for (std::size_t at = chunk.data.size() - 20; at < chunk.data.size(); ++at) {
    std::string damaged = chunk.data;
    damaged[at] = static_cast<char>(~damaged[at]);
    EXPECT_FALSE(decode_chunk(chunk.info, damaged, Catalog{}, read)) << at;
    EXPECT_FALSE(decode_chunk(chunk.info, chunk.data.substr(0, at), Catalog{}, read)) << at;
  }
}

}  // namespace
}  // namespace warpglass::test
