find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(HTSLIB QUIET IMPORTED_TARGET htslib)

if(HTSLIB_FOUND)
  sortal_add_module(variants PkgConfig::HTSLIB Threads::Threads)
else()
  message(STATUS "htslib was not found, so the program will not read VCF or BCF")
endif()
