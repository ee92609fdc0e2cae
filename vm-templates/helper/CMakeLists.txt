# Static and without Qt, so that it runs in the guest whatever the host's distribution is.
find_package(nlohmann_json REQUIRED)
pkg_check_modules(HELPER_LIBRARIES REQUIRED xcb-xinput xcb-xtest xcb libseccomp)
set(GLOVEBOX_STATIC_LIBRARIES "" CACHE PATH "A folder made by installer/static-libraries, for a system that has none")
if(GLOVEBOX_STATIC_LIBRARIES)
    set(HELPER_LIBRARIES_STATIC_LIBRARIES xcb-xinput xcb-xtest xcb Xau Xdmcp seccomp)
    list(TRANSFORM HELPER_LIBRARIES_STATIC_LIBRARIES REPLACE "^.+$" "${GLOVEBOX_STATIC_LIBRARIES}/lib\\0.a")
endif()

# The parts that need no guest, which the unit tests link too.
add_library(glovebox_helper_parts STATIC BoundedOutput.cpp ProcessTable.cpp SpareKeys.cpp System.cpp TextEdit.cpp Utf8.cpp
    accessibility/DBus.cpp accessibility/Program.cpp)
target_include_directories(glovebox_helper_parts INTERFACE ..)

add_executable(glovebox-helper
    Activity.cpp Boot.cpp Browser.cpp Desktop.cpp Editor.cpp Forward.cpp Input.cpp Jail.cpp Journal.cpp
    OutputCollector.cpp Processes.cpp Renewal.cpp Request.cpp Rest.cpp RunCode.cpp Server.cpp Services.cpp Session.cpp
    Shell.cpp Spawn.cpp StartPages.cpp SyscallFilter.cpp Transfers.cpp Trust.cpp XConnection.cpp main.cpp
    accessibility/Atspi.cpp accessibility/Bus.cpp accessibility/Elements.cpp accessibility/Tree.cpp
    accessibility/Windows.cpp)
target_link_libraries(glovebox-helper
    PRIVATE glovebox_helper_parts nlohmann_json::nlohmann_json ${HELPER_LIBRARIES_STATIC_LIBRARIES})
target_link_options(glovebox-helper PRIVATE -static -s LINKER:--gc-sections)
set_target_properties(glovebox-helper PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

foreach(target glovebox_helper_parts glovebox-helper)
    # Optimised in every build, since it runs on an emulated CPU; in one unit, to compile the JSON library once.
    target_compile_options(${target} PRIVATE -O1 -g0 -fPIC)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    glovebox_lint(${target})
endforeach()
