warpglass_subfolders()

# These only parse options and format text, and take half as long to compile this way.
foreach(target warpglass warpglass_chart_command warpglass_report warpglass_signal_commands warpglass_top)
  target_compile_options(${target} PRIVATE -Og)
endforeach()
