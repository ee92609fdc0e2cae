find_package(Qt6 REQUIRED COMPONENTS Test)
find_package(rapidcheck REQUIRED)
# Qt defines a macro for each folder, which would rule out one precompiled header for all.
set_target_properties(Qt6::Test PROPERTIES INTERFACE_COMPILE_DEFINITIONS QT_TESTLIB_LIB)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/tests/bin")
# Tests wait far more than they compute, and compile in a third of the time this way.
add_compile_options(-O0 -U_FORTIFY_SOURCE)

glovebox_add_precompiled_header(test <QJsonArray> <QJsonObject> <QProcess> <QSignalSpy> <QTemporaryDir> <QTest>
                                <coroutine> <tl/expected.hpp> LINKS Qt6::Test)

# Tests that read the screen themselves look for it beside their own program.
file(MAKE_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
file(CREATE_LINK ../../bin/glovebox-ocr "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/glovebox-ocr" SYMBOLIC)

# glovebox_test(NAME [LINKS ...]) builds NAME.cpp, and labels the test with its folder's name.
function(glovebox_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LINKS")
    add_executable(${name} ${name}.cpp)
    target_link_libraries(${name} PRIVATE glovebox_test_support ${arg_LINKS})
    glovebox_target(${name} MOC PCH test)
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME label)
    if(label STREQUAL "unit")
        target_link_libraries(${name} PRIVATE glovebox_test_drain)
    endif()
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 900 FAIL_REGULAR_EXPRESSION "\nSKIP   :")
endfunction()

add_subdirectory(support)
add_subdirectory(bench)
add_subdirectory(fuzz)
add_subdirectory(gui)
add_subdirectory(unit)
add_subdirectory(vm)
add_subdirectory(clients)
add_subdirectory(web)
add_subdirectory(hosts)
add_subdirectory(disks)
add_subdirectory(apps)
add_subdirectory(evaluation)
add_subdirectory(python)
add_subdirectory(manual)
