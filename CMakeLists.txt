cmake_minimum_required(VERSION 3.22)
project(sortal VERSION 0.2.0 LANGUAGES CXX)

option(SORTAL_TESTS "Build the tests and the kernels' benchmark" ON)
option(SORTAL_WERROR "Treat the compiler's warnings as errors" OFF)
option(SORTAL_SANITIZE "Check addresses and undefined behaviour at run time" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# One seed gives one result on every processor, so the compiler may not fuse multiplications with additions.
add_compile_options(-Wall -Wextra -ffp-contract=off -fno-math-errno -fno-semantic-interposition)
if(SORTAL_WERROR)
  add_compile_options(-Werror)
endif()
# Each SIMD target compiles every kernel once more, and the first two serve no processor that the others do not.
# The kernels keep arrays of vectors, which the targets of variable width (SVE and RVV) do not allow.
set(unused_targets HWY_SSSE3|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)
add_compile_definitions("HWY_DISABLED_TARGETS=(${unused_targets}$<$<BOOL:${SORTAL_SANITIZE}>:|HWY_SSE4>)")
include_directories(${PROJECT_SOURCE_DIR})
if(SORTAL_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
  # Optimising instrumented code is slow, and only the kernels and the search run long enough to repay it.
  add_compile_options("$<$<IN_LIST:$<TARGET_PROPERTY:NAME>,sortal_kernels$<SEMICOLON>sortal_search>:-O1>")
  add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>) # Instrumented loops are not vectorised.
  # The plain fallback target, as under GCC 12. The one that emulates vectors takes 20 times as long to compile here.
  add_compile_definitions(HWY_BROKEN_EMU128=1)
endif()
if(CMAKE_UNITY_BUILD)
  # By default GCC collects its garbage from 128 MB up, which is a tenth of its time on a unity file.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1048576>)
endif()

find_package(OpenMP REQUIRED)
find_package(hwy REQUIRED)
find_package(fmt REQUIRED)
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  add_compile_definitions(FMT_DEPRECATED_HEAVY_CORE) # Without it, fmt/core.h leaves out fmt::format.
endif()
find_package(nlohmann_json REQUIRED)
find_package(Boost CONFIG REQUIRED COMPONENTS program_options)

add_subdirectory(kernels)
add_subdirectory(search)
add_subdirectory(engine)
if(SORTAL_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
  include(scripts/mpich.cmake)
endif()

include(scripts/unity.cmake)
sortal_keep_kernels_out_of_unity(${PROJECT_SOURCE_DIR})
