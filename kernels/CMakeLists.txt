file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(sortal_kernels STATIC ${sources})
target_link_libraries(sortal_kernels PUBLIC fmt::fmt PRIVATE hwy::hwy OpenMP::OpenMP_CXX Boost::headers)
