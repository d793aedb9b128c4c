#pragma once

#include "formats/captures/sample_type.hpp"

namespace warpglass::formats {

// What recorders put into the names of their files.
struct NameFacts {
  std::optional<SampleType> sample_type;
  std::optional<double> sample_rate_hz;
  std::optional<double> center_hz;
  std::string started;    // ISO 8601; without a zone where the recorder writes local time
  bool is_audio = false;  // demodulated, and not I/Q
};

// Knows the names of rtl_433, gqrx, osmocom, SDR#, HDSDR, SDRuno, SDRconnect and SDR++.
NameFacts facts_in_name(std::string_view path);

// Without .gz or .xz.
std::string_view unpacked_name(std::string_view path);

}  // namespace warpglass::formats
