#include <fmt/core.h>

#include <algorithm>

#include "base/output_file.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "chart/batch.hpp"
#include "cli/chart/modes.hpp"
#include "cli/chart/outputs.hpp"
#include "cli/terminal.hpp"
#include "engine/inputs.hpp"
#include "formats/identify.hpp"
#include "report/pictures.hpp"
#include "store/chunk_file.hpp"

namespace warpglass::cli {
namespace {

// So many are held in memory at once: enough for a GPU to pay.
constexpr std::size_t kFilesInBatch = 1024;

// One input on its way to a picture.
struct FileChart {
  std::string path;
  std::string picture_path;  // empty when no picture is wanted
  std::optional<TableChart> table;
  bool is_recording = false;
  std::string picture;
  Status status;
};

Result<std::vector<std::string>> chart_inputs(const std::vector<std::string>& operands) {
  constexpr std::array kEndings{".csv", ".tsv", ".txt", ".csv.gz", ".warp"};
  std::vector<std::string> files;
  for (const std::string& operand : operands) {
    if (!is_directory(operand)) {
      if (chart::format_of_path(operand) && !path_exists(operand))
        return Error{operand + " is the name of a picture", "put -o before it"};
      files.push_back(operand);
      continue;
    }
    const std::size_t before = files.size();
    const std::string folder = operand.ends_with('/') ? operand : operand + '/';
    for (const std::string& name : list_directory(operand)) {
      const bool is_wanted = std::any_of(kEndings.begin(), kEndings.end(),
                                         [&](const char* ending) { return lowercased(name).ends_with(ending); });
      if (is_wanted && !name.starts_with('.')) files.push_back(folder + name);
    }
    if (files.size() == before) return Error{"the folder " + operand + " holds no .csv, .tsv, .txt or .warp"};
  }
  return files;
}

Status read_chart_file(FileChart& file, const ChartRequest& request) {
  auto input = formats::Input::open(file.path == "-" ? "/dev/stdin" : file.path);
  if (!input) return input.error();
  const std::string_view start = input->window();
  const auto named = [&](const Error& error) { return error.while_doing(file.path); };
  if (start.starts_with("wss://") || start.starts_with("{\"t\":") || contains(start.substr(0, 4096), "\"product_id\":"))
    return named({"it is a recorded feed", "play it with --replay " + shell_quoted(file.path)});
  file.is_recording = is_recording(start) || formats::identify(start, file.path);
  if (file.is_recording) return {};
  if (!request.series.empty() || request.gpu) return named({"--series and --gpu are for recordings, and this is none"});

  auto table = formats::read_price_table(*input, request.table);
  if (!table) return named(table.error());
  auto made = TableChart::make(std::move(*table), request, chart_stem(file.path));
  if (!made) return named(made.error());
  file.table = std::move(*made);
  return {};
}

Result<std::optional<Duration>> time_from_start(const std::string& text) {
  if (text.empty()) return std::optional<Duration>{};
  const auto time = parse_duration(text);
  if (!time) return time.error();
  return std::optional{*time};
}

Status draw_recording(FileChart& file, const ChartRequest& request) {
  if (request.serve)
    return Error{file.path + " is a recording", "show it with warpglass serve " + shell_quoted(file.path)};
  if (request.last || request.interval || request.months || request.log || !request.indicators.empty())
    return Error{"--last, --interval, --log and --indicator are for prices, and " + file.path + " is a recording"};
  const auto recording = open_inputs({file.path});
  if (!recording) return recording.error();
  const auto from = time_from_start(request.from);
  const auto to = time_from_start(request.to);
  if (!from || !to) return from ? to.error().while_doing("--to") : from.error().while_doing("--from");
  const SeriesSelection selection{.names = request.series,
                                  .device = request.gpu,
                                  .from = *from,
                                  .to = *to,
                                  .title = request.title.value_or(chart_stem(file.path))};
  auto picture = series_picture(*recording, selection, request.picture());
  if (!picture) return picture.error().while_doing(file.path);
  file.picture = std::move(*picture);
  return {};
}

Status draw_tables(std::vector<FileChart>& files, const ChartRequest& request, chart::BatchRenderer& renderer) {
  std::vector<chart::Chart> charts;
  std::vector<FileChart*> drawn;
  for (FileChart& file : files) {
    if (!file.table || file.picture_path.empty()) continue;
    charts.push_back(file.table->chart());
    drawn.push_back(&file);
  }
  if (charts.empty()) return {};
  auto batch = renderer.render(charts, request.picture());
  if (!batch) return batch.error();
  if (request.device || batch->placement.fell_back)
    remark("note", {fmt::format("drawn on the {}: {}", batch->placement.is_gpu ? "GPU" : "CPU", batch->placement.why)});
  for (std::size_t at = 0; at < drawn.size(); ++at) {
    Result<std::string>& picture = batch->pictures[at];
    if (picture) drawn[at]->picture = std::move(*picture);
    if (!picture) drawn[at]->status = picture.error().while_doing(drawn[at]->path);
  }
  return {};
}

void save_and_tell(FileChart& file) {
  if (file.table) {
    for (const Error& note : file.table->table().notes) remark("note", note.while_doing(file.path));
    for (const formats::FaultyRows& rows : file.table->table().faults)
      remark("warning", Error{rows.summary()}.while_doing(file.path));
  }
  if (file.status && !file.picture_path.empty()) file.status = save_chart_picture(file.picture_path, file.picture);
  if (!file.status) return remark("error", file.status.error());
  if (file.picture_path.empty() || file.picture_path == "-") return;
  const std::string candles =
      file.table ? " (" + count_of(static_cast<std::int64_t>(file.table->shown()), "candle", "candles") + ")" : "";
  remark(fmt::format("Saved {}{}\n", printable(file.picture_path), candles));
}

void write_file_chart(JsonWriter& json, const FileChart& file) {
  json.text_or_null("image", file.status ? file.picture_path : "");
  const formats::PriceTable none;
  const formats::PriceTable& table = file.table ? file.table->table() : none;
  json.text_or_null("symbol", table.symbol);
  json.objects("warnings", table.faults, [&](const formats::FaultyRows& rows) {
    json.field("kind", name_of(rows.fault));
    json.field("message", rows.summary());
    json.array("lines", [&] {
      for (const std::size_t line : rows.lines) json.value(line);
    });
  });
  json.array("notes", [&] {
    for (const Error& note : table.notes) json.value(note.message);
  });
  file.table ? file.table->write_candles(json) : write_price_candles(json, {});
}

// Calls `done` for each, in order.
Status chart_each(const ChartRequest& request, const std::vector<std::string>& inputs,
                  const std::vector<std::string>& picture_paths, FunctionRef<Status(const FileChart&)> done) {
  chart::BatchRenderer renderer{request.device.value_or(gpu::Choice::automatic)};
  for (std::size_t first = 0; first < inputs.size(); first += kFilesInBatch) {
    std::vector<FileChart> files(std::min(kFilesInBatch, inputs.size() - first));
    parallel_for(files.size(), worker_count(files.size()), [&](std::size_t at, std::size_t /*worker*/) {
      FileChart& file = files[at];
      file.path = inputs[first + at];
      if (!picture_paths.empty()) file.picture_path = picture_paths[first + at];
      file.status = read_chart_file(file, request);
    });
    if (Status drawn = draw_tables(files, request, renderer); !drawn) return drawn;
    for (FileChart& file : files) {
      if (file.status && file.is_recording) file.status = draw_recording(file, request);
      save_and_tell(file);
      if (Status status = done(file); !status) return status;
    }
  }
  return {};
}

}  // namespace

Result<int> chart_files(const ChartRequest& request, const std::vector<std::string>& operands) {
  const auto inputs = chart_inputs(operands);
  if (!inputs) return inputs.error();
  const bool are_many = operands.size() > 1 || is_directory(operands.front());
  if (are_many && request.serve) return Error{"--serve shows one chart", "give it one file"};
  const auto paths = picture_paths(request, *inputs, are_many);
  if (!paths) return paths.error();
  if (!request.serve) remove_output_if_interrupted();

  std::string text;
  JsonWriter json{text};
  bool has_failed = false;
  const auto done = [&](const FileChart& file) -> Status {
    has_failed |= !file.status;
    if (request.json && (are_many || file.status)) {
      json.object([&] {
        if (are_many) json.field("file", file.path);
        if (are_many) json.text_or_null("error", file.status ? "" : file.status.error().message);
        write_file_chart(json, file);
      });
    }
    return request.serve && file.status && file.table ? serve_table(request, *file.table) : Status{};
  };
  Status status;
  const auto run = [&] { status = chart_each(request, *inputs, *paths, done); };
  if (are_many && request.json) {
    json.object([&] { json.array("charts", run); });
  } else {
    run();
  }
  if (status && !text.empty()) status = print(text + "\n");
  if (!status) return status.error();
  return has_failed ? kBadInput : kDone;
}

}  // namespace warpglass::cli
