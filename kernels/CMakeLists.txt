find_package(Eigen3 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(sortal_kernels STATIC ${sources})
target_link_libraries(sortal_kernels PUBLIC fmt::fmt PRIVATE hwy::hwy OpenMP::OpenMP_CXX Boost::headers Eigen3::Eigen)
# Eigen may not start threads, nor block its sums by the size of this processor's caches.
target_compile_definitions(sortal_kernels PRIVATE EIGEN_DONT_PARALLELIZE EIGEN_NO_CPUID)
