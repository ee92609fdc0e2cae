cmake_minimum_required(VERSION 3.25)

include(cmake/Compiler.cmake)
project(Glovebox VERSION 0.1.0 LANGUAGES CXX)
include(cmake/Targets.cmake)

option(GLOVEBOX_TESTS "Build the tests" OFF)

set(CMAKE_FIND_PACKAGE_TARGETS_GLOBAL ON)
find_package(PkgConfig REQUIRED)
find_package(Qt6 6.4 REQUIRED COMPONENTS Core Gui Network Svg Widgets)
find_package(tl-expected REQUIRED)

glovebox_set_up_targets()

add_subdirectory(core)
add_subdirectory(app/cli)
add_subdirectory(app/engine)
add_subdirectory(app/gui)
add_subdirectory(app/ocr)
add_subdirectory(app/runner)
add_subdirectory(app/sandbox)
add_subdirectory(vm-templates)
include(cmake/Install.cmake)
include(cmake/Package.cmake)

if(GLOVEBOX_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

glovebox_add_lint_units()
