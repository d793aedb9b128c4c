#include "formats/chrome/reader.hpp"

#include "formats/chrome/catalog_block.hpp"
#include "formats/chrome/own_events.hpp"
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
      is_whole = json_.take('[') ? read_events() : read_document();
    }
    if (!block_status_) return block_status_;
    if (const Status status = json_.status(); !status) return status.error();
    if (!has_event_list_ && event_count_ == 0) {
      return not_a_trace(is_whole ? "it is JSON, but has no \"traceEvents\" and is no list of events"
                                  : "it starts like JSON, but is damaged or ends before any trace event");
    }
    if (is_whole && trace_.status() && (json_.peek() == '{' || json_.peek() == '[')) {
      return Error{"it holds several traces, one after another", "give them as separate files"};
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
      if (!trace_.status() || !block_status_ || json_.peek() == JsonScanner::kEnd) return false;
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
    if (key == kCatalogBlockKey && json_.peek() == '{') return read_block();
    if (!TorchHeader::reads(key)) return json_.skip();
    const JsonValue* value = json_.parse();
    if (value != nullptr) header_.add(key, *value);
    return value != nullptr;
  }

  bool read_block() {
    if (has_event_list_ || own_events_) {
      trace_.catalog().report({ProblemKind::notice, 1,
                               "the \"warpglass\" member follows the events, so it was read as a plain trace",
                               "keep the members of an export in their order"});
      return json_.skip();
    }
    block_status_ = read_catalog_block(json_, trace_.catalog());
    own_events_.emplace(trace_.sink());
    return static_cast<bool>(block_status_);
  }

  bool read_events() {
    while (trace_.status() && (has_event_list_ || event_count_ > 0 || unreadable_count_ < kMostLeadingStrangers)) {
      if (json_.take(',')) continue;
      if (json_.take(']')) return true;
      if (json_.peek() == JsonScanner::kEnd) return false;
      const JsonValue* value = json_.parse();
      if (value != nullptr && value->is_object()) {
        add(*value);
      } else if ((value != nullptr && (json_.peek() == ',' || json_.peek() == ']')) || json_.seek(next_event_or_end)) {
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
    if (event.phase == 0 || !(own_events_ ? own_events_->add(event, object) : events_.add(event))) ++unreadable_count_;
  }

  Status finish(bool is_whole) {
    if (unreadable_count_ > 0) trace_.report_unreadable("events were damaged, and were left out", unreadable_count_);
    trace_.report_end(input_.damage(), is_whole);
    if (own_events_) return {};
    events_.finish();
    header_.apply(trace_);
    return trace_.finish("an imported Chrome trace");
  }

  Input& input_;
  JsonScanner json_;
  TraceBuilder trace_;
  TorchEvents events_;
  TorchHeader header_;
  std::optional<OwnEvents> own_events_;
  Status block_status_;
  std::int64_t event_count_ = 0;
  std::int64_t unreadable_count_ = 0;
  bool has_event_list_ = false;
  bool ends_inside_event_ = false;
};

}  // namespace

Status import_chrome(Input& input, Sink& sink) { return ChromeReader{input, sink}.read(); }

}  // namespace warpglass::formats
