set(SORTAL_PYARROW_DIR "" CACHE PATH "The folder of the package pyarrow, whose libraries serve if no other Arrow is found")

find_package(Arrow QUIET)
if(Arrow_VERSION VERSION_GREATER_EQUAL 20)
  find_package(Parquet QUIET)
endif()
if(SORTAL_PYARROW_DIR)
  # The wheel has no CMake package. Its libraries are named as libarrow.so.2000 is in version 20.
  file(GLOB in_wheel CONFIGURE_DEPENDS ${SORTAL_PYARROW_DIR}/libarrow.so.[2-9]??? ${SORTAL_PYARROW_DIR}/libparquet.so.[2-9]???)
endif()

if(Parquet_FOUND)
  sortal_add_module(parquet Arrow::arrow_shared Parquet::parquet_shared)
elseif(in_wheel)
  sortal_add_module(parquet ${in_wheel})
  target_include_directories(sortal_parquet_module SYSTEM PRIVATE ${SORTAL_PYARROW_DIR}/include)
else()
  message(STATUS "Arrow 20 or later, with Parquet, was not found, so the program will read delimited text only")
endif()
