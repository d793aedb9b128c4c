# A project of its own, built against an installed warpglass:
#   cmake -B out -DCMAKE_PREFIX_PATH=/where/warpglass/is && cmake --build out
#   out/tour train.warp
cmake_minimum_required(VERSION 3.16)
project(warpglass_tour C CXX)

find_package(warpglass 0.1 REQUIRED)

add_executable(tour tour.cpp)
target_link_libraries(tour PRIVATE warpglass::warpglass)

add_executable(health health.c)
target_link_libraries(health PRIVATE warpglass::warpglass)
