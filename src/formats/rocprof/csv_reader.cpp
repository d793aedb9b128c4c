#include <fmt/core.h>

#include "base/decimal.hpp"
#include "base/numbers.hpp"
#include "formats/io/csv_scanner.hpp"
#include "formats/json/value.hpp"
#include "formats/rocprof/csv_tables.hpp"
#include "formats/rocprof/readers.hpp"
#include "formats/rocprof/records.hpp"

namespace warpglass::formats {
namespace {

constexpr const char* kOriginalFix = "give the file as rocprofv3 wrote it";

// "8.81933E+15" or "8,819,330,200,067,560".
bool is_reformatted(std::string_view number) {
  constexpr std::string_view kDigits = "0123456789";
  constexpr std::string_view kInFormattedNumbers = "0123456789,.' eE+\u00A0\u202F\u2019";
  return number.find_first_of(kDigits) == 0 && number.find_first_not_of(kDigits) != std::string_view::npos &&
         number.find_first_not_of(kInFormattedNumbers) == std::string_view::npos && !number.ends_with(".0");
}

class TableReader {
 public:
  TableReader(Input& input, RocprofHeader header, RocprofRecords& records)
      : input_(input), csv_(input, header.separator), table_(header.table), records_(records), trace_(records.trace()) {
    input.consume(header.offset);
  }

  Status read() {
    csv_.next_row();
    for (std::size_t at = 0; at < csv_.cells().size(); ++at) columns_.emplace(lowercased(csv_.cells()[at]), at);
    columns_.erase("");
    for (const char* needed : {"start_timestamp", "end_timestamp"}) {
      if (table_ == RocprofTable::agents || columns_.contains(needed)) continue;
      return Error{fmt::format("this table of rocprofv3 lacks the column {}", needed), kOriginalFix};
    }
    std::size_t width = 0;
    for (const auto& [name, position] : columns_) width = std::max(width, position + 1);

    bool is_whole = true;
    while (status_ && trace_.status() && csv_.next_row()) {
      const std::vector<std::string>& cells = csv_.cells();
      if (cells.size() == width || (cells.size() > width && cells[width].empty())) {
        add_row();
      } else if (cells.size() < width && csv_.is_at_end()) {
        is_whole = false;
      } else {
        report_damaged_row();
      }
    }
    trace_.report_end(input_.damage(), is_whole);
    return status_ ? csv_.status() : status_;
  }

 private:
  std::string_view text(std::string_view column) const {
    const auto found = columns_.find(column);
    return found == columns_.end() ? std::string_view{} : csv_.cells()[found->second];
  }
  std::int64_t number(std::string_view column) const { return parse_integer(text(column)).value_or(0); }
  // Recent versions write "Agent 2".
  std::int64_t agent(std::string_view column) const { return last_number_in(text(column)); }
  std::array<std::int64_t, 3> dimensions(const std::string& prefix) const {
    return {number(prefix + "x"), number(prefix + "y"), number(prefix + "z")};
  }
  void report_damaged_row() { trace_.report_unreadable("rows were damaged, and were left out"); }

  std::optional<Time> time(std::string_view column) {
    const std::string_view cell = text(column);
    if (is_reformatted(cell)) {
      status_ = Error{
          fmt::format("the timestamp {} was formatted by a spreadsheet, and may have lost digits", shortened(cell, 40)),
          kOriginalFix};
    }
    const auto count = parse_integer(cell);
    return count ? std::optional{time_at(*count)} : std::nullopt;
  }

  // A row of totals does not.
  bool says_what_happened() const {
    if (table_ == RocprofTable::calls) return !text("function").empty() || text("domain").starts_with("MARKER");
    return !text("kernel_name").empty() || !text("direction").empty() || !text("operation").empty();
  }

  void add_row() {
    if (table_ == RocprofTable::agents) return add_agent();
    const auto start = time("start_timestamp");
    const auto end = time("end_timestamp");
    if (!start || !end || !says_what_happened()) return report_damaged_row();
    RocprofRecord record{
        *start, *end, {}, number("thread_id"), number("correlation_id"), agent("agent_id"), number("queue_id")};

    if (table_ == RocprofTable::dispatches) return add_dispatch(record);
    if (table_ == RocprofTable::copies) {
      record.agent = agent("source_agent_id");
      return records_.add_copy(record, text("direction"), agent("destination_agent_id"), number("bytes"));
    }
    record.process = table_ == RocprofTable::calls ? trace_.process(number("process_id")) : trace_.main_process();
    if (table_ == RocprofTable::calls) return records_.add_call(record, text("domain"), text("function"));
    records_.add_memory(record, text("operation"), JsonValue{.text = text("address")}.address().value_or(0),
                        number("allocation_size"));
  }

  void add_agent() {
    const std::string_view name = text("product_name").empty() ? text("name") : text("product_name");
    records_.add_agent({number(text("logical_node_id").empty() ? "node_id" : "logical_node_id"),
                        text("agent_type") == "GPU", std::string(name),
                        agent_limits([&](std::string_view property) { return number(property); })});
  }

  void add_dispatch(const RocprofRecord& record) {
    LaunchShape shape{dimensions("grid_size_"), dimensions("workgroup_size_"), number("vgpr_count"),
                      std::max(number("group_segment_size"), number("lds_block_size")),
                      std::max(number("private_segment_size"), number("scratch_size"))};
    add_saturating(shape.registers, number("accum_vgpr_count"));
    records_.add_dispatch(record, trace_.catalog().intern(text("kernel_name")), shape);
  }

  Input& input_;
  CsvScanner csv_;
  RocprofTable table_;
  RocprofRecords& records_;
  TraceBuilder& trace_;
  std::map<std::string, std::size_t, std::less<>> columns_;
  Status status_;
};

}  // namespace

Status import_rocprof_csv(std::span<NamedInput> files, Sink& sink) {
  std::multimap<RocprofTable, std::pair<NamedInput*, RocprofHeader>> tables;
  for (NamedInput& file : files) {
    const auto header = rocprof_header(file.input.window());
    if (!header) return Error{file.path + " is not one of rocprofv3's tables"};
    if (header->table != RocprofTable::summary) tables.insert({header->table, {&file, *header}});
  }
  if (tables.size() == tables.count(RocprofTable::agents)) {
    return Error{files.front().path + ": this table of rocprofv3 has no timeline",
                 "give the kernel_trace.csv that `rocprofv3 --kernel-trace --output-format csv` writes, or its folder"};
  }

  RocprofRecords records{sink};
  for (const auto& [table, entry] : tables) {
    const auto& [file, header] = entry;
    if (auto status = TableReader{file->input, header, records}.read(); !status)
      return status.error().while_doing(file->path);
  }
  const Status status = records.finish();
  return status ? status : status.error().while_doing(files.front().path);
}

}  // namespace warpglass::formats
