#pragma once

// The commands that compute. docs/signal-service.md has their fields.

#include "server/signal/call_input.hpp"
#include "server/signal/fields.hpp"
#include "server/signal/reply.hpp"
#include "signal/execution.hpp"

namespace warpglass::service {

struct Call {
  const Request& request;
  const JsonValue& object;  // the request's own, or one of a batch
  Fields params;
  CallInput& input;
  const dsp::Execution& execution;
  Reply& reply;
  std::uint64_t samples_read = 0;

  // Call it once the parameters have been read: it also fails when one of them was wrong.
  Result<dsp::Samples> samples();
  // Says where the work ran, and what the user should know.
  void describe(const dsp::Ran& ran);
};

// Each writes members of an open object, and only once nothing can fail any more.
Status call_psd(Call& call);
Status call_spectrogram(Call& call);
Status call_wvd(Call& call);
Status call_cwd(Call& call);
Status call_fam(Call& call);
Status call_rf_dna(Call& call);
Status call_cumulants(Call& call);
Status call_scan(Call& call);

Status call_lasso(Call& call);
Status call_ica(Call& call);
Status call_locate(Call& call);

}  // namespace warpglass::service
