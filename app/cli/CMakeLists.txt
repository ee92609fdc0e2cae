find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
list(REMOVE_ITEM sources main.cpp)
glovebox_library(cli PCH unoptimised
    SOURCES ${sources}
    PUBLIC glovebox_client
    PRIVATE glovebox_http glovebox_ipc glovebox_vm glovebox_writes CLI11::CLI11)
target_include_directories(glovebox_cli PUBLIC .)

add_subdirectory(confine)
add_subdirectory(doctor)
add_subdirectory(eval)
add_subdirectory(task)
add_subdirectory(tools)
add_subdirectory(web)

add_executable(glovebox main.cpp)
target_link_libraries(glovebox PRIVATE glovebox_cli)
glovebox_target(glovebox PCH unoptimised)
add_dependencies(glovebox glovebox-engine glovebox-ocr glovebox-runner glovebox-sandbox glovebox-tools)
