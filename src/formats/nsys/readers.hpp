#pragma once

#include "formats/nsys/target.hpp"

namespace warpglass::formats {

struct NsysImport {
  explicit NsysImport(Database& database, Sink& sink) : tables(database), trace(sink), target(tables, trace) {}

  // From the row's start and end.
  void add_span(const Span& span, const NsysRow& row);

  NsysTables tables;
  TraceBuilder trace;
  NsysTarget target;
};

// Kernels, copies, sets, graphs, calls and memory.
void read_cuda(NsysImport& nsys);
void read_nvtx(NsysImport& nsys);
void read_gpu_metrics(NsysImport& nsys);

}  // namespace warpglass::formats
