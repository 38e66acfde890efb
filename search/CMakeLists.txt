file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(sortal_search STATIC ${sources})
target_link_libraries(sortal_search PUBLIC sortal_kernels)
