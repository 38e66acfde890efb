find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
find_package(BZip2 REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(FRAME_CODECS REQUIRED IMPORTED_TARGET GLOBAL libzstd liblz4)
find_package(ICU REQUIRED COMPONENTS uc)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(sortal_table STATIC ${sources})
target_include_directories(sortal_table SYSTEM PRIVATE ${FAST_FLOAT_INCLUDE_DIR})
target_link_libraries(sortal_table PUBLIC sortal_kernels
                      PRIVATE sortal_system nlohmann_json::nlohmann_json
                              Boost::headers hwy::hwy ICU::uc LibArchive::LibArchive ZLIB::ZLIB BZip2::BZip2
                              LibLZMA::LibLZMA PkgConfig::FRAME_CODECS)
