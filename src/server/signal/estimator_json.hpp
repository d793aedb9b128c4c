#pragma once

// The estimators' inputs and results, which the service and the commands share.

#include "formats/arrays/named_numbers.hpp"
#include "server/signal/reply.hpp"
#include "signal/estimators/ica.hpp"
#include "signal/estimators/lasso.hpp"
#include "signal/estimators/locate.hpp"

namespace warpglass::service {

// docs/estimators.md has the names of their fields.
Result<std::vector<dsp::SensorReport>> sensors_of(const std::vector<formats::NamedNumbers>& records);

// Each writes members of an open object, but no array.
void write_ran(JsonWriter& json, const dsp::Ran& ran);
void write_lasso(JsonWriter& json, const dsp::LassoSolution& solution);
void write_separation(JsonWriter& json, const dsp::Separation& separation);
void write_location(JsonWriter& json, const dsp::Location& location);

// All but the sources themselves.
std::vector<NamedArray> arrays_of(const dsp::Separation& separation);

}  // namespace warpglass::service
