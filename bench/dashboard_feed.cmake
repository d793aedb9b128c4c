find_package(Boost 1.81 REQUIRED COMPONENTS json)
benchmark_program(dashboard_source warpglass_server Boost::json)
benchmark_program(dashboard_zoom warpglass_net Boost::json)
