#include <fmt/core.h>

#include <set>

#include "base/numbers.hpp"
#include "formats/json/scanner.hpp"
#include "formats/rocprof/readers.hpp"
#include "formats/rocprof/records.hpp"

namespace warpglass::formats {
namespace {

constexpr std::int64_t kGpuAgent = 2;
constexpr std::array kNameMembers{"metadata", "agents", "strings", "kernel_symbols"};
// Of the names that are held until a record uses them.
constexpr std::size_t kMostHeldBytes = 512 << 20;
constexpr std::size_t kBytesPerHeldName = 96;

std::int64_t number(const JsonValue& value) {
  return (value.is_object() ? value["handle"] : value).integer().value_or(0);
}

std::array<std::int64_t, 3> dimensions(const JsonValue& size) {
  return {number(size["x"]), number(size["y"]), number(size["z"])};
}

class JsonReader {
 public:
  JsonReader(Input& input, Sink& sink) : input_(input), json_(input), records_(sink), trace_(records_.trace()) {}

  Status read() {
    const bool is_whole = json_.for_each_member([&](std::string_view key) {
      if (key != "rocprofiler-sdk-tool") return json_.skip();
      return json_.peek() == '[' ? json_.for_each_element([&] { return read_process(); }) : read_process();
    });
    if (!json_.status()) return json_.status();
    if (!is_whole && !has_records_ && trace_.status()) {
      return Error{"it is rocprofv3's JSON, but is damaged or ends before its records", "copy it again"};
    }
    const bool is_damaged = !is_whole && input_.damage().empty();
    json_.peek();
    trace_.report_end(is_damaged ? "the file is damaged or cut off, and was read as far as it goes" : input_.damage(),
                      true);
    return records_.finish();
  }

 private:
  using Add = void (JsonReader::*)(const JsonValue&);

  struct Symbol {
    std::string name;
    std::int64_t registers = 0;
  };
  struct Kind {
    std::string name;
    std::vector<std::string> operations;
  };
  struct Names {
    std::map<std::int64_t, Symbol> kernels;
    std::map<std::int64_t, std::string> markers;  // by correlation id
    std::vector<Kind> kinds;
    std::size_t bytes = 0;
    std::set<std::string> members_read;
  };

  bool read_process() {
    names_ = {};
    process_ = {};
    records_.forget_agents();
    const bool is_whole = json_.for_each_member([&](std::string_view key) {
      if (std::find(kNameMembers.begin(), kNameMembers.end(), key) != kNameMembers.end())
        names_.members_read.emplace(key);
      if (key == "metadata") return read_metadata();
      if (key == "agents") return read_list(&JsonReader::add_agent);
      if (key == "kernel_symbols") return read_list(&JsonReader::add_symbol);
      if (key == "strings") return json_.for_each_member([&](std::string_view list) { return read_strings(list); });
      if (key != "buffer_records") return json_.skip();
      has_records_ = true;
      return json_.for_each_member([&](std::string_view list) { return read_records(list); });
    });
    add_early_records();
    return is_whole;
  }

  // rocprofv3 writes its records last, but a tool that sorts keys puts them before the names that they refer to.
  bool read_or_hold(Add add) {
    if (names_.members_read.size() == kNameMembers.size()) return read_list(add);
    return json_.for_each_element([&] {
      const JsonValue* record = json_.parse();
      if (record == nullptr) return false;
      std::string text;
      append_compact(text, *record);
      early_records_.emplace_back(add, held(text));
      return static_cast<bool>(trace_.status());
    });
  }

  void add_early_records() {
    JsonParser parser;
    for (auto& [add, text] : std::exchange(early_records_, {})) {
      if (const JsonValue* record = parser.parse_text(text)) (this->*add)(*record);
    }
  }

  bool read_strings(std::string_view list) {
    if (list == "buffer_records") return read_list(&JsonReader::add_kind);
    return list == "marker_api" ? read_list(&JsonReader::add_marker_name) : json_.skip();
  }

  bool read_records(std::string_view list) {
    if (list == "kernel_dispatch") return read_or_hold(&JsonReader::add_dispatch);
    if (list == "memory_copy") return read_or_hold(&JsonReader::add_copy);
    if (list == "memory_allocation") return read_or_hold(&JsonReader::add_memory);
    return list.ends_with("_api") ? read_or_hold(&JsonReader::add_call) : json_.skip();
  }

  bool read_list(Add add) {
    return json_.for_each_element([&] {
      const JsonValue* element = json_.parse();
      if (element != nullptr) (this->*add)(*element);
      return element != nullptr && trace_.status();
    });
  }

  bool read_metadata() {
    const JsonValue* metadata = json_.parse();
    if (metadata == nullptr) return false;
    std::vector<std::string> words;
    for (const JsonValue& word : (*metadata)["command"]) words.push_back(repaired_utf8(word.text));
    process_ = trace_.process(number((*metadata)["pid"]));
    if (is_set(process_)) trace_.catalog().processes.edit(process_).command = shell_command(words);
    trace_.catalog().hosts.edit(trace_.host()).name = repaired_utf8((*metadata)["node"]["hostname"].text);
    return true;
  }

  std::string held(std::string_view name) {
    names_.bytes += name.size() + kBytesPerHeldName;
    return std::string(trace_.has_room(names_.bytes, kMostHeldBytes, "bytes of names and unordered records") ? name
                                                                                                             : "");
  }

  void add_agent(const JsonValue& agent) {
    DeviceLimits limits = agent_limits([&](std::string_view property) { return number(agent[property]); });
    for (const JsonValue& bank : agent["mem_banks"]) {
      add_saturating(limits.memory_bytes, std::max<std::int64_t>(number(bank["size_in_bytes"]), 0));
    }
    const std::string_view product = agent["product_name"].text;
    records_.add_agent({number(agent["id"]), number(agent["type"]) == kGpuAgent,
                        std::string(product.empty() ? agent["name"].text : product), limits});
  }

  void add_symbol(const JsonValue& symbol) {
    const std::string_view formatted = symbol["formatted_kernel_name"].text;
    Symbol& row = names_.kernels[number(symbol["kernel_id"])];
    row = {held(formatted.empty() ? symbol["kernel_name"].text : formatted), number(symbol["arch_vgpr_count"])};
    add_saturating(row.registers, number(symbol["accum_vgpr_count"]));
  }

  void add_kind(const JsonValue& kind) {
    Kind& row = names_.kinds.emplace_back(Kind{held(kind["kind"].text)});
    for (const JsonValue& operation : kind["operations"]) row.operations.push_back(held(operation.text));
  }

  void add_marker_name(const JsonValue& entry) { names_.markers[number(entry["key"])] = held(entry["value"].text); }

  // The names of a record's kind and of its operation.
  std::pair<std::string_view, std::string_view> names_of(const JsonValue& record) const {
    const auto kind = static_cast<std::size_t>(number(record["kind"]));
    const auto operation = static_cast<std::size_t>(number(record["operation"]));
    if (kind >= names_.kinds.size()) return {};
    const Kind& row = names_.kinds[kind];
    return {row.name, operation < row.operations.size() ? std::string_view{row.operations[operation]} : ""};
  }

  std::optional<RocprofRecord> record_of(const JsonValue& record, const JsonValue& agent) {
    const auto start = record["start_timestamp"].integer();
    const auto end = record["end_timestamp"].integer();
    if (!start || !end) {
      trace_.report_unreadable("records had no times, and were left out");
      return std::nullopt;
    }
    return RocprofRecord{time_at(*start),
                         time_at(*end),
                         process_,
                         number(record["thread_id"]),
                         number(record["correlation_id"]["internal"]),
                         number(agent)};
  }

  void add_dispatch(const JsonValue& value) {
    const JsonValue& info = value["dispatch_info"];
    auto record = record_of(value, info["agent_id"]);
    if (!record) return;
    record->queue = number(info["queue_id"]);
    const std::int64_t id = number(info["kernel_id"]);
    const auto symbol = names_.kernels.find(id);
    const bool is_named = symbol != names_.kernels.end();
    Catalog& catalog = trace_.catalog();
    records_.add_dispatch(
        *record, is_named ? catalog.intern(symbol->second.name) : catalog.intern(fmt::format("kernel {}", id)),
        {dimensions(info["grid_size"]), dimensions(info["workgroup_size"]), is_named ? symbol->second.registers : 0,
         number(info["group_segment_size"]), number(info["private_segment_size"])});
  }

  void add_copy(const JsonValue& value) {
    if (const auto record = record_of(value, value["src_agent_id"])) {
      records_.add_copy(*record, names_of(value).second, number(value["dst_agent_id"]), number(value["bytes"]));
    }
  }

  void add_memory(const JsonValue& value) {
    if (const auto record = record_of(value, value["agent_id"])) {
      const JsonValue& address = value["address"].is_object() ? value["address"]["handle"] : value["address"];
      records_.add_memory(*record, names_of(value).second, address.address().value_or(0),
                          number(value["allocation_size"]));
    }
  }

  void add_call(const JsonValue& value) {
    const auto record = record_of(value, kMissingValue);
    if (!record) return;
    const auto [domain, function] = names_of(value);
    const auto marker = domain.starts_with("MARKER") ? names_.markers.find(record->correlation) : names_.markers.end();
    records_.add_call(*record, domain, marker == names_.markers.end() ? function : marker->second);
  }

  Input& input_;
  JsonScanner json_;
  RocprofRecords records_;
  TraceBuilder& trace_;
  ProcessId process_{};
  Names names_;
  std::vector<std::pair<Add, std::string>> early_records_;
  bool has_records_ = false;
};

}  // namespace

Status import_rocprof_json(Input& input, Sink& sink) { return JsonReader{input, sink}.read(); }

}  // namespace warpglass::formats
