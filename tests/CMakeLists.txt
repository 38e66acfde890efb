find_package(Catch2 REQUIRED)

# Test code is compiled for a quick build: the time of a test goes into the library that it calls.
if(Catch2_VERSION VERSION_LESS 3)
  add_library(sortal_test_main STATIC main.cpp)
  target_link_libraries(sortal_test_main PUBLIC Catch2::Catch2)
  target_compile_options(sortal_test_main PUBLIC -O0 PRIVATE -fno-sanitize=all -g0)
else()
  add_library(sortal_test_main INTERFACE)
  target_link_libraries(sortal_test_main INTERFACE Catch2::Catch2WithMain)
  target_include_directories(sortal_test_main INTERFACE catch2_version3)
  target_compile_options(sortal_test_main INTERFACE -O0)
endif()

# Each folder NAME with C++ files becomes the program test_NAME, linked to the library sortal_NAME.
add_custom_target(unit_tests)
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(name ${folders})
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*_test.cpp)
  if(sources)
    add_executable(test_${name} ${sources})
    target_link_libraries(test_${name} PRIVATE sortal_test_main sortal_${name})
    target_compile_definitions(test_${name} PRIVATE SORTAL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    add_test(NAME ${name} COMMAND test_${name})
    add_dependencies(unit_tests test_${name})
  endif()
endforeach()
set_tests_properties(search PROPERTIES COST 2) # The longest starts first.

target_sources(test_search PRIVATE ${PROJECT_SOURCE_DIR}/examples/strategy/kick_and_mend.cpp)
target_sources(test_kernels PRIVATE ${PROJECT_SOURCE_DIR}/examples/component/geometric.cpp)

# libcsv is the independent truth for the tokeniser.
find_library(CSV_LIBRARY csv REQUIRED)
target_link_libraries(test_table PRIVATE ${CSV_LIBRARY} hwy::hwy)

if(SORTAL_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_subdirectory(fuzz)
endif()

# This gives the example a compile command for clang-tidy. Its test builds it against an installed copy.
add_executable(library_example EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/library/classify.cpp)
target_link_libraries(library_example PRIVATE sortal::sortal)
