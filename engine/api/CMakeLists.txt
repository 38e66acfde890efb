include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(sortal_api STATIC ${sources})
target_link_libraries(sortal_api PUBLIC sortal_engine)

# The installed library is these same objects. The engine's symbols stay inside it, so a user needs none of its headers
# or dependencies to build.
add_library(sortal_shared SHARED $<TARGET_OBJECTS:sortal_api>)
add_library(sortal::sortal ALIAS sortal_shared)
target_link_libraries(sortal_shared PRIVATE sortal_engine)
target_link_options(sortal_shared PRIVATE LINKER:--exclude-libs,ALL)
target_compile_features(sortal_shared INTERFACE cxx_std_20)
target_include_directories(sortal_shared INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(sortal_shared PROPERTIES OUTPUT_NAME sortal EXPORT_NAME sortal VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}) # Beside the modules.
# So that `cmake --install` works whenever the program has been built.
add_dependencies(sortal sortal_shared)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/sortal)
set(headers ${CMAKE_INSTALL_INCLUDEDIR}/sortal)
install(TARGETS sortal_shared EXPORT sortal LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(EXPORT sortal NAMESPACE sortal:: FILE sortalConfig.cmake DESTINATION ${package})
write_basic_package_version_file(sortalConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/sortalConfigVersion.cmake DESTINATION ${package})
# sortal.h finds the others by their paths from its own folder.
install(FILES sortal/sortal.h DESTINATION ${headers})
install(FILES ../analysis/bootstrap_line.h DESTINATION ${headers}/engine/analysis)
install(FILES ../inference/findings.h DESTINATION ${headers}/engine/inference)
install(FILES ../table/read_options.h DESTINATION ${headers}/engine/table)
install(FILES ${PROJECT_SOURCE_DIR}/kernels/base/errors.h DESTINATION ${headers}/kernels/base)
