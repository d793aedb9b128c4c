// Uses each part of the C++ library: `tour RECORDING`. It leaves report.html and spectrogram.png.

#include <warpglass/warpglass.hpp>

#include <algorithm>
#include <fstream>
#include <iostream>

namespace {

void show_devices() {
  warpglass::Monitor monitor;
  const auto subscription = monitor.on_change([](const warpglass::Change& change) {
    if (change.after) std::cerr << change.after->name << " is now " << change.after->status << '\n';
  });

  const warpglass::Machine machine = monitor.snapshot();
  for (const warpglass::Device& device : machine.devices()) {
    const warpglass::Reading power = device.reading("power_watts");
    std::cout << device.name << " is " << device.status << "; its power is ";
    power.value ? std::cout << *power.value << " W\n" : std::cout << power.absent << '\n';
  }

  try {
    const warpglass::Device best = machine.pick({"nvidia", 8LL << 30});
    std::cout << "Use CUDA device " << best.cuda_ordinal() << '\n';
  } catch (const warpglass::Error& error) {
    std::cout << "Use the CPU: " << error.what() << '\n';
  }
}

void read_recording(const std::string& path) {
  const warpglass::Recording recording(path);
  for (const warpglass::Finding& finding : recording.verdict().findings) {
    std::cout << finding.cause << ": " << finding.advice << '\n';
  }
  std::ofstream("report.html") << recording.html();

  const warpglass::Table spans = recording.table("spans", "name,duration_ns");
  const auto durations = spans["duration_ns"].integers();
  const auto longest = std::max_element(durations.begin(), durations.end());
  if (!durations.empty())
    std::cout << "The longest span is " << spans["name"].text(longest - durations.begin()) << '\n';
}

// A tone at 125 kHz, with a sample rate of 1 MHz, and a weaker one that sweeps past it.
std::vector<std::complex<float>> made_up_samples() {
  constexpr double kTurn = 6.283185307179586;
  std::vector<std::complex<float>> samples(200'000);
  double time = 0;
  for (std::complex<float>& sample : samples) {
    sample = std::polar(1.0, kTurn * 125e3 * time) + std::polar(0.8, kTurn * (2e6 * time - 4e5) * time);
    time += 1e-6;
  }
  return samples;
}

void analyse_signal(const std::vector<std::complex<float>>& iq) {
  const warpglass::signal::Samples samples(iq, 1e6);
  const warpglass::signal::Plane spectrum = warpglass::signal::psd(samples);
  const auto power = spectrum.values();
  const auto peak = std::max_element(power.begin(), power.end());
  std::cout << "The peak is at " << spectrum.columns()[peak - power.begin()] << " Hz\n";
}

void draw_spectrogram(const std::vector<std::complex<float>>& iq) {
  warpglass::signal::SpectrumOptions segments;
  segments.fft_size = 256;
  segments.rows = 200;
  const warpglass::signal::Plane plane = warpglass::signal::spectrogram({iq, 1e6}, segments);

  const auto times = plane.rows();
  const auto frequencies = plane.columns();
  warpglass::chart::HeatMap map{plane.values(), frequencies.count};
  map.extent = {frequencies[0], frequencies[frequencies.count], times[0], times[times.count]};
  warpglass::chart::Options options;
  options.title = "Spectrogram";
  options.format = "png";
  options.x = {"Frequency", "Hz"};
  options.y = {"Time", "s"};
  std::ofstream("spectrogram.png", std::ios::binary) << warpglass::chart::heat_map(map, options);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "Usage: tour RECORDING\n";
    return 2;
  }
  try {
    show_devices();
    read_recording(argv[1]);
    const std::vector<std::complex<float>> iq = made_up_samples();
    analyse_signal(iq);
    draw_spectrogram(iq);
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}
