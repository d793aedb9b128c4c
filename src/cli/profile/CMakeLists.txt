# main() hands over to it, when a program has started us for its own profile.
target_link_libraries(warpglass PRIVATE warpglass_profile)
