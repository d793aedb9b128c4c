#include <fmt/format.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/units.hpp"
#include "capture/injection.hpp"
#include "cli/command.hpp"
#include "cli/doctor/checks.hpp"
#include "cli/machine_look.hpp"

namespace warpglass::cli {
namespace {

using namespace doctor;

constexpr Duration kLongestCheck = std::chrono::seconds{10};

class DoctorCommand final : public Command {
 public:
  Usage usage() const override {
    return {.name = "doctor",
            .summary = "Say what works on this machine, what does not, and how to fix it",
            .most_operands = 0};
  }

  std::vector<Option> options() override { return {flag("--json", "Print one JSON document", json_)}; }

  Result<int> run(const std::vector<std::string>&) override {
    const MonitorOptions options{
        .opencl = OpenClUse::never, .is_brief = true, .reads_processes = false, .reads_faults = false};
    if (const Status root = options.root.check(); !root) return root.error();
    // Under `warpglass env`, the driver would load a tracer into us.
    const auto tracer = environment_variable("CUDA_INJECTION64_PATH");
    if (tracer && tracer->ends_with(kTracerName)) unsetenv("CUDA_INJECTION64_PATH");
    const auto patient = std::make_shared<const Patient>(Patient{options.root, look_with(options)});
    for (const Check& check : checks()) diagnoses_.push_back(examine(check, patient));
    return conclude(json_ ? as_json() : as_text(), kDone, has_driver_hung_);
  }

 private:
  MachineSnapshot look_with(const MonitorOptions& options) {
    MachineLook look{options};
    MachineSnapshot machine = look.after_rounds(1).machine;
    has_driver_hung_ = look.has_driver_hung();
    return machine;
  }

  Diagnosis examine(const Check& check, const std::shared_ptr<const Patient>& patient) {
    const auto diagnosis = std::make_shared<Diagnosis>();
    Worker worker{[run = check.run, patient, diagnosis](const StopSignal&) { *diagnosis = run(*patient); }};
    if (!worker.has_ended_by(now() + (has_driver_hung_ ? kLongestCheck / 5 : kLongestCheck))) {
      has_driver_hung_ = true;
      return {Outcome::broken, "a call to the driver did not return",
              "look for the driver's errors in dmesg; if it lasts, reboot"};
    }
    const Status ended = worker.wait_until(now());
    return ended ? *diagnosis : Diagnosis{Outcome::broken, ended.error().message};
  }

  std::string as_json() const {
    std::string out;
    JsonWriter json{out, JsonWriter::Layout::indented};
    json.object([&] {
      json.objects("checks", checks(), [&](const Check& check) {
        const Diagnosis& diagnosis = diagnoses_[&check - checks().data()];
        json.field("name", check.name);
        json.field("status", name_of(diagnosis.outcome));
        json.field("detail", diagnosis.detail);
        json.text_or_null("fix", diagnosis.fix);
      });
    });
    return out + "\n";
  }

  std::string as_text() const {
    const auto count = [&](Outcome outcome) {
      return std::count_if(diagnoses_.begin(), diagnoses_.end(),
                           [&](const Diagnosis& one) { return one.outcome == outcome; });
    };
    Page page{text_options_for_output()};
    page.paragraph(
        count(Outcome::broken) + count(Outcome::limited) == 0
            ? "All that this machine can use works."
            : fmt::format("{}, {} limited and {} broken.", count_of(count(Outcome::works), "part works", "parts work"),
                          count_of(count(Outcome::limited), "is", "are"),
                          count_of(count(Outcome::broken), "is", "are")),
        Tone::strong);
    page.gap();
    const auto label = [](std::string_view title, std::string_view outcome) {
      return fmt::format("{:23}{:11}", title, outcome);
    };
    for (std::size_t at = 0; at < diagnoses_.size(); ++at) {
      const Diagnosis& diagnosis = diagnoses_[at];
      const bool is_wanting = diagnosis.outcome == Outcome::limited || diagnosis.outcome == Outcome::broken;
      page.labelled(label(checks()[at].title, name_of(diagnosis.outcome)), diagnosis.detail,
                    is_wanting ? Tone::warning : Tone::plain);
      if (!diagnosis.fix.empty()) page.labelled(label("", is_wanting ? "fix" : ""), diagnosis.fix);
    }
    return page.take();
  }

  bool json_ = false;
  bool has_driver_hung_ = false;
  std::vector<Diagnosis> diagnoses_;
};

}  // namespace

std::unique_ptr<Command> doctor_command() { return std::make_unique<DoctorCommand>(); }

}  // namespace warpglass::cli
