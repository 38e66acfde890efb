file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(sortal_system STATIC ${sources})
target_link_libraries(sortal_system PUBLIC fmt::fmt sortal_kernels PRIVATE OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS SORTAL_VERSION="${PROJECT_VERSION}")
