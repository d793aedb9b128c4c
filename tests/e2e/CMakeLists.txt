find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

# One CTest test for each class of tests.
file(GLOB modules CONFIGURE_DEPENDS test_*.py)
foreach(path ${modules})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  get_filename_component(module ${path} NAME_WE)
  file(STRINGS ${path} classes REGEX "^class .*Case\\):")
  list(TRANSFORM classes REPLACE "^class ([A-Za-z]+).*" "\\1")
  foreach(class ${classes})
    add_test(NAME e2e.${module}.${class} COMMAND Python3::Interpreter -B -m unittest -v ${module}.${class}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(e2e.${module}.${class} PROPERTIES ENVIRONMENT
      "WARPGLASS_BUILD=${PROJECT_BINARY_DIR};WARPGLASS_SANITIZER_RUNTIME=${WARPGLASS_SANITIZER_RUNTIME}")
  endforeach()
endforeach()
