# Each NAME_bench.cpp becomes a Google Benchmark program, built on request.
file(GLOB sources CONFIGURE_DEPENDS *_bench.cpp)
foreach(source ${sources})
  find_package(benchmark REQUIRED)
  cmake_path(GET source STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE sortal_kernels hwy::hwy benchmark::benchmark_main)
endforeach()
