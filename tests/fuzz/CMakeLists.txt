# scripts/fuzz runs these. The unit tests give each one example, so that they keep building and running.
function(sortal_add_fuzzer name library example)
  add_executable(${name}_fuzzer ${name}_fuzzer.cpp)
  target_link_libraries(${name}_fuzzer PRIVATE ${library})
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  add_test(NAME ${name}_fuzzer COMMAND ${name}_fuzzer ${PROJECT_SOURCE_DIR}/examples/${example})
  add_dependencies(unit_tests ${name}_fuzzer)
endfunction()

sortal_add_fuzzer(reader sortal_table penguins/penguins.csv)
find_package(ZLIB REQUIRED)
target_link_libraries(reader_fuzzer PRIVATE ZLIB::ZLIB)
sortal_add_fuzzer(sparse sortal_table ../tests/fuzz/sparse_seeds/gaps.fa)
sortal_add_fuzzer(theory sortal_decide decide/robot.theory)
