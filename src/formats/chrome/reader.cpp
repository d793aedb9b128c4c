#include "formats/chrome/reader.hpp"

#include "formats/chrome/resume.hpp"
#include "formats/chrome/torch_events.hpp"
#include "formats/chrome/torch_header.hpp"
#include "formats/identify.hpp"
#include "formats/json/scanner.hpp"

namespace warpglass::formats {
namespace {

// A bare list that starts with so many things that are not events is some other JSON.
constexpr std::int64_t kMostLeadingStrangers = 1000;

bool starts_with_event(const Input& input) {
  JsonParser parser;
  return parser.parse(input.window(), 0) == JsonParser::Outcome::parsed && parser.value()["ph"];
}

class ChromeReader {
 public:
  ChromeReader(Input& input, Sink& sink) : input_(input), json_(input), trace_(sink), events_(trace_) {}

  Status read() {
    bool is_whole = true;
    if (json_.peek() == '{' && starts_with_event(input_)) {
      read_events();
      is_whole = !ends_inside_event_;
    } else {
      // Files that were joined with `cat` hold several.
      do {
        is_whole = json_.take('[') ? read_events() : read_document();
      } while (is_whole && (json_.peek() == '{' || json_.peek() == '['));
    }
    if (const Status status = json_.status(); !status) return status.error();
    if (!has_event_list_ && event_count_ == 0) {
      return not_a_trace(is_whole ? "it is JSON, but has no \"traceEvents\" and is no list of events"
                                  : "it starts like JSON, but is damaged or ends before any trace event");
    }
    return finish(is_whole);
  }

 private:
  // These return whether they reached their closing bracket.
  bool read_document() {
    json_.take('{');
    while (!json_.take('}')) {
      json_.set_depth(1);
      const auto key = json_.take_key();
      if (key && read_member(*key) && (json_.take(',') || json_.peek() == '}')) continue;
      if (!trace_.status() || json_.peek() == JsonScanner::kEnd) return false;
      if (!json_.seek(next_document_key)) return false;
      trace_.catalog().report({ProblemKind::notice, 1, "damaged metadata beside the events was skipped"});
    }
    return true;
  }

  bool read_member(std::string_view key) {
    if (key == "traceEvents" && json_.take('[')) {
      has_event_list_ = true;
      json_.set_depth(2);
      return read_events();
    }
    if (!TorchHeader::reads(key)) return json_.skip();
    const JsonValue* value = json_.parse();
    if (value != nullptr) header_.add(key, *value);
    return value != nullptr;
  }

  bool read_events() {
    while (trace_.status() && (has_event_list_ || event_count_ > 0 || unreadable_count_ < kMostLeadingStrangers)) {
      if (json_.take(',')) continue;
      if (json_.take(']')) return true;
      if (json_.peek() == JsonScanner::kEnd) return false;
      if (const JsonValue* object = json_.peek() == '{' ? json_.parse() : nullptr) {
        add(*object);
      } else if (json_.seek(next_event_or_end)) {
        ++unreadable_count_;
      } else {
        ends_inside_event_ = true;
      }
    }
    return true;
  }

  void add(const JsonValue& object) {
    if (!object.holds_any()) return;
    const ChromeEvent event{object};
    if (event.phase != 0) ++event_count_;
    if (event.phase == 0 || !events_.add(event)) ++unreadable_count_;
  }

  Status finish(bool is_whole) {
    if (unreadable_count_ > 0) trace_.report_unreadable("events were damaged, and were left out", unreadable_count_);
    trace_.report_end(input_.damage(), is_whole);
    events_.finish();
    header_.apply(trace_);
    return trace_.finish("an imported Chrome trace");
  }

  Input& input_;
  JsonScanner json_;
  TraceBuilder trace_;
  TorchEvents events_;
  TorchHeader header_;
  std::int64_t event_count_ = 0;
  std::int64_t unreadable_count_ = 0;
  bool has_event_list_ = false;
  bool ends_inside_event_ = false;
};

}  // namespace

Status import_chrome(Input& input, Sink& sink) { return ChromeReader{input, sink}.read(); }

}  // namespace warpglass::formats
