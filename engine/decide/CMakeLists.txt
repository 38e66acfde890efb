find_package(ICU REQUIRED COMPONENTS uc)
find_package(pugixml REQUIRED)

# These folders run once for each problem, and full optimisation would only lengthen the build.
file(GLOB light_sources CONFIGURE_DEPENDS explanation/*.cpp session/*.cpp why/*.cpp)
add_library(sortal_decide_light OBJECT ${light_sources})
target_compile_options(sortal_decide_light PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(sortal_decide_light PRIVATE fmt::fmt nlohmann_json::nlohmann_json)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${light_sources})
add_library(sortal_decide STATIC ${sources} $<TARGET_OBJECTS:sortal_decide_light>)
target_include_directories(sortal_decide SYSTEM PRIVATE ${FAST_FLOAT_INCLUDE_DIR})
target_link_libraries(sortal_decide PUBLIC sortal_engine PRIVATE Boost::headers hwy::hwy ICU::uc pugixml::pugixml)
