# Settings that every host-side target shares, and the functions that declare such targets.

option(GLOVEBOX_SANITIZE "Build with ASan, UBSan and libFuzzer's coverage" OFF)
option(GLOVEBOX_UNITY "Compile sources in batches: a whole build is twice as fast, and a small change slower" ON)
option(GLOVEBOX_OPTIMISE_ALL "Also optimise the window's forms and the command line, which takes longer" OFF)

macro(glovebox_set_up_targets)
    if((CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
       OR (CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 17))
        message(FATAL_ERROR "This compiler miscompiles coroutines. Run installer/quickstart, or install clang-19 "
                            "and configure a fresh build folder.")
    endif()

    set(CMAKE_CXX_STANDARD 20)
    set(CMAKE_CXX_STANDARD_REQUIRED ON)
    set(CMAKE_CXX_EXTENSIONS OFF)
    set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    # Every batch instantiates and optimises the same templates again, so most libraries are a single one.
    set(CMAKE_UNITY_BUILD_BATCH_SIZE 40)
    set(CMAKE_AUTOGEN_ORIGIN_DEPENDS OFF)
    set(CMAKE_AUTOMOC_COMPILER_PREDEFINES OFF) # With them, the moc of Qt 6.4 fails in <concepts>.
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bin")

    add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -fstack-protector-strong)
    # Newer distributions deprecate what Debian 12 still needs.
    add_compile_options(-Wno-error=deprecated-declarations)
    add_compile_definitions(_GLIBCXX_ASSERTIONS)
    add_link_options(LINKER:-z,relro,-z,now LINKER:--as-needed)
    if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
        # Without the timestamp, ccache can reuse what was compiled against the precompiled header.
        add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
        find_program(GLOVEBOX_LLD ld.lld-19)
        if(GLOVEBOX_LLD)
            add_link_options(--ld-path=${GLOVEBOX_LLD})
        endif()
    endif()

    add_library(glovebox_settings INTERFACE)
    target_include_directories(glovebox_settings INTERFACE "${PROJECT_SOURCE_DIR}/core")
    target_compile_definitions(glovebox_settings INTERFACE QT_NO_FOREACH QT_NO_KEYWORDS)
    target_compile_options(glovebox_settings INTERFACE -fPIC -pthread -ffunction-sections -fdata-sections)
    # A program takes a whole batch for one function. This drops the rest, and the shared libraries that only it needs.
    target_link_options(glovebox_settings INTERFACE LINKER:--gc-sections)
    target_link_libraries(glovebox_settings INTERFACE Qt6::Core tl::expected)
    if(GLOVEBOX_SANITIZE)
        target_compile_options(glovebox_settings INTERFACE -fsanitize=address,undefined
                               -fno-sanitize-recover=all -fsanitize=fuzzer-no-link)
        target_link_options(glovebox_settings INTERFACE -fsanitize=address,undefined)
    endif()

    set(core_headers
        <QByteArray> <QDateTime> <QDir> <QElapsedTimer> <QFile> <QHash> <QJsonArray> <QJsonDocument> <QJsonObject>
        <QMap> <QObject> <QPointer> <QProcess> <QRect> <QSet> <QString> <QStringList> <QTimer>
        <algorithm> <chrono> <coroutine> <deque> <functional> <map> <memory> <optional> <set> <tl/expected.hpp>
        <variant> <vector>)
    glovebox_add_precompiled_header(core ${core_headers})
    glovebox_add_precompiled_header(unoptimised ${core_headers} UNOPTIMISED)
endmacro()

# glovebox_add_precompiled_header(NAME HEADER... [UNOPTIMISED] [LINKS ...]). UNOPTIMISED passes to the targets that use
# it. It is for code that mostly waits for a person or the engine, which then compiles in half the time.
function(glovebox_add_precompiled_header name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "UNOPTIMISED" "" "LINKS")
    file(CONFIGURE OUTPUT "${CMAKE_BINARY_DIR}/pch/${name}.cpp" CONTENT "")
    add_library(glovebox_pch_${name} OBJECT "${CMAKE_BINARY_DIR}/pch/${name}.cpp")
    target_link_libraries(glovebox_pch_${name} PRIVATE glovebox_settings ${arg_LINKS})
    target_precompile_headers(glovebox_pch_${name} PRIVATE ${arg_UNPARSED_ARGUMENTS})
    if(arg_UNOPTIMISED AND NOT GLOVEBOX_OPTIMISE_ALL)
        target_compile_options(glovebox_pch_${name} PUBLIC -O0 -U_FORTIFY_SOURCE)
    endif()
endfunction()

# glovebox_target(TARGET [MOC] [PCH name]): the shared settings, a precompiled header, and a place in the lint run.
function(glovebox_target target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "MOC" "PCH" "")
    if(NOT arg_PCH)
        set(arg_PCH core)
    endif()
    target_link_libraries(${target} PUBLIC glovebox_settings)
    target_precompile_headers(${target} REUSE_FROM glovebox_pch_${arg_PCH})
    target_compile_options(${target} PRIVATE $<TARGET_PROPERTY:glovebox_pch_${arg_PCH},INTERFACE_COMPILE_OPTIONS>)
    set_target_properties(${target} PROPERTIES AUTOMOC ${arg_MOC})
    glovebox_lint(${target})
endfunction()

# The C++ sources in and below the present folder.
function(glovebox_sources result)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
    set(${result} ${sources} PARENT_SCOPE)
endfunction()

# glovebox_library(NAME [MOC] [PCH name] [SOURCES ...] [PUBLIC ...] [PRIVATE ...]) declares glovebox_NAME. Without
# SOURCES, it has all of its folder's.
function(glovebox_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
    if(NOT arg_SOURCES)
        glovebox_sources(arg_SOURCES)
    endif()
    add_library(glovebox_${name} STATIC ${arg_SOURCES})
    target_link_libraries(glovebox_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
    glovebox_target(glovebox_${name} ${arg_UNPARSED_ARGUMENTS})
    set_target_properties(glovebox_${name} PROPERTIES UNITY_BUILD ${GLOVEBOX_UNITY})
endfunction()

# glovebox_program(NAME LIBRARY... [PCH name]) declares a program of the sources in its folder, without those of
# subfolders.
function(glovebox_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "PCH" "")
    file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
    add_executable(${name} ${sources})
    target_link_libraries(${name} PRIVATE ${arg_UNPARSED_ARGUMENTS})
    glovebox_target(${name} PCH ${arg_PCH})
    set_target_properties(${name} PROPERTIES UNITY_BUILD ${GLOVEBOX_UNITY})
endfunction()

include(${CMAKE_CURRENT_LIST_DIR}/Lint.cmake)
