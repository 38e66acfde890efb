# For the tests: the MPI module once more, against MPICH, as mpich/libsortal_mpi.so. A link there leads to its launcher.
set(SORTAL_MPICH_DIR "" CACHE PATH "Where MPICH is installed, to test under it as well as the MPI that CMake finds")
if(NOT EXISTS ${SORTAL_MPICH_DIR}/bin/mpiexec.hydra)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/engine/mpi/*.cpp)
add_library(mpich_module MODULE ${sources})
target_include_directories(mpich_module SYSTEM PRIVATE ${SORTAL_MPICH_DIR}/include)
target_compile_definitions(mpich_module PRIVATE MPICH_SKIP_MPICXX)
target_link_libraries(mpich_module PRIVATE fmt::fmt ${SORTAL_MPICH_DIR}/lib/libmpi.so)
set_target_properties(mpich_module PROPERTIES OUTPUT_NAME sortal_mpi LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/mpich)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/mpich)
file(CREATE_LINK ${SORTAL_MPICH_DIR}/bin/mpiexec.hydra ${PROJECT_BINARY_DIR}/mpich/mpiexec SYMBOLIC)
