find_package(LibArchive REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(sortal_table STATIC ${sources})
target_include_directories(sortal_table SYSTEM PRIVATE ${FAST_FLOAT_INCLUDE_DIR})
target_link_libraries(sortal_table PUBLIC sortal_kernels
                      PRIVATE sortal_system Boost::headers hwy::hwy LibArchive::LibArchive ICU::uc)
