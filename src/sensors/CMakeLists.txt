warpglass_library(sensors
  SOURCES cuda_driver.cpp mailbox.cpp sampler.cpp source_writer.cpp worker.cpp
          counters/counter_source.cpp counters/cupti.cpp counters/metric_set.cpp counters/pm_session.cpp
          counters/sample_screen.cpp counters/sampling_plan.cpp
          cpu/cpu_source.cpp cpu/process_tree.cpp
          nvml/gpm.cpp nvml/gpu.cpp nvml/nvml.cpp nvml/sensor_source.cpp nvml/visibility.cpp
  USES warpglass_model)
