#pragma once

// A reader of the protocol for tests and benchmarks, written from docs/protocol.md.

#include <boost/json.hpp>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <map>

namespace warpglass::feed::test {

enum class Table : std::uint8_t { samples, sample_buckets, spans, span_buckets, events, allocations, idle };

struct Block {
  Table table{};
  std::uint64_t key = 0;
  std::uint64_t width = 0;
  std::size_t rows = 0;
  std::map<std::uint64_t, std::vector<double>> columns;
};

class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : bytes_(bytes) {}

  bool empty() const { return bytes_.empty(); }
  std::string_view take(std::size_t size) {
    if (size > bytes_.size()) throw std::out_of_range("a frame is cut short");
    return std::exchange(bytes_, bytes_.substr(size)).substr(0, size);
  }
  std::uint8_t byte() { return static_cast<std::uint8_t>(take(1)[0]); }

  std::uint64_t varint() {
    std::uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      const std::uint8_t part = byte();
      value |= std::uint64_t{part & 127U} << shift;
      if (part < 128) return value;
    }
  }

  std::vector<double> column(std::size_t rows) {
    const std::uint8_t coding = byte();
    std::vector<double> values;
    while (coding == 255 && values.size() < rows) {
      const std::size_t run = varint();
      double value = 0;
      std::memcpy(&value, take(sizeof value).data(), sizeof value);
      values.insert(values.end(), run, value);
    }
    const double scale = std::pow(10.0, coding);
    for (std::int64_t value = 0; values.size() < rows;) {
      const std::uint8_t head = byte();
      const auto size = static_cast<std::int64_t>((head >> 2 & 31U) | (head < 128 ? 0 : varint() << 5));
      for (std::uint64_t times = (head & 1) != 0 ? varint() : 1; times > 0; --times)
        values.push_back(static_cast<double>(value += (head & 2) != 0 ? -size : size) / scale);
    }
    return values;
  }

  Block block() {
    Block block{static_cast<Table>(byte()), varint(), varint(), varint()};
    for (std::uint64_t left = varint(); left > 0; --left) {
      const std::uint64_t id = varint();
      block.columns[id] = column(block.rows);
    }
    return block;
  }

 private:
  std::string_view bytes_;
};

struct Received {
  boost::json::object header;
  std::vector<Block> blocks;

  std::string type() const { return std::string(header.at("type").as_string()); }
  std::int64_t number(std::string_view key) const { return header.at(key).to_number<std::int64_t>(); }

  // Of one column, over all blocks of a table.
  double sum(Table table, std::uint64_t column) const {
    double total = 0;
    for (const Block& block : blocks) {
      if (block.table != table) continue;
      for (const double value : block.columns.at(column)) total += value;
    }
    return total;
  }
  std::size_t rows(Table table) const {
    std::size_t total = 0;
    for (const Block& block : blocks) total += block.table == table ? block.rows : 0;
    return total;
  }
};

inline Received decode(std::string_view bytes, bool is_binary, bool with_blocks = true) {
  ByteReader reader{bytes};
  Received received{boost::json::parse(is_binary ? reader.take(reader.varint()) : bytes).as_object()};
  while (is_binary && with_blocks && !reader.empty()) received.blocks.push_back(reader.block());
  return received;
}

}  // namespace warpglass::feed::test
