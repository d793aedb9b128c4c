// Makes ranges through NVIDIA's own headers. Exits with 1 when it was built without them.

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>

int main() {
  nvtxDomainHandle_t loader = nvtxDomainCreateA("loader");
  nvtxEventAttributes_t batch{.version = NVTX_VERSION, .size = sizeof batch, .messageType = NVTX_MESSAGE_TYPE_UNICODE};
  batch.message.unicode = L"déjà vu";
  for (int step = 0; step < 3; ++step) {
    nvtxRangePushA("step");
    const nvtxRangeId_t loading = nvtxDomainRangeStartEx(loader, &batch);
    nvtxDomainRangeEnd(loader, loading);
    nvtxRangePushA("forward");
    nvtxMarkA("halfway");
    nvtxRangePop();
    nvtxRangePop();
  }
  nvtxRangePop();
  nvtxRangePushA("never closed");
}
#else
int main() { return 1; }
#endif
