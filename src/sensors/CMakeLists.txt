warpglass_library(sensors
  SOURCES backend.cpp cuda_driver.cpp device_slot.cpp hwmon.cpp kubernetes.cpp mailbox.cpp monitor.cpp pci.cpp
          poller.cpp processes.cpp registry.cpp sampler.cpp source_writer.cpp sysroot.cpp worker.cpp
          counters/counter_source.cpp counters/cupti.cpp counters/metric_set.cpp counters/pm_session.cpp
          counters/counter_holder.cpp counters/counter_share.cpp counters/sample_screen.cpp counters/sampling_plan.cpp
          counters/share_client.cpp counters/share_protocol.cpp
          cpu/cpu_backend.cpp cpu/cpu_source.cpp cpu/process_tree.cpp
          drm/amd_reader.cpp drm/card.cpp drm/clients.cpp drm/gpu_metrics.cpp drm/intel_reader.cpp
          faults/fault_log.cpp faults/fault_watch.cpp faults/kernel_log.cpp
          opencl/opencl_backend.cpp
          nvml/gauges.cpp nvml/gpm.cpp nvml/gpu.cpp nvml/nvidia_backend.cpp nvml/nvml.cpp nvml/nvml_reader.cpp
          nvml/process_list.cpp nvml/visibility.cpp
  USES warpglass_model
  PRIVATE_USES OpenCL::Headers)

warpglass_tests(sensors
  SOURCES backend_test.cpp monitor_test.cpp sampler_test.cpp source_writer_test.cpp counters/counters_test.cpp
          cpu/cpu_test.cpp
  USES warpglass_sensors
  NEEDS stand_in_cuda stand_in_cupti stand_in_nvml stand_in_opencl)

# A program of its own, since a process can hold only one CUPTI.
warpglass_tests(sensors_toolkit SOURCES abi_test.cpp counters/metric_set_test.cpp USES warpglass_sensors)
warpglass_use_toolkit_cupti(sensors_toolkit_test)
