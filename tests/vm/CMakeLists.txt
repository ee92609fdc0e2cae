add_subdirectory(guest)

glovebox_test(ApprovalTest LINKS glovebox_record)
glovebox_test(InputTest LINKS glovebox_action Qt6::Gui)
target_compile_definitions(InputTest PRIVATE GLOVEBOX_RECORDER="$<TARGET_FILE:record-input>")
glovebox_test(LifecycleTest)
glovebox_test(NetworkTest LINKS glovebox_test_network)
glovebox_test(TransferTest)

glovebox_test(DesktopTest)
# Firefox can take minutes to start on an emulated CPU when the host is busy.
set_tests_properties(DesktopTest PROPERTIES ENVIRONMENT QTEST_FUNCTION_TIMEOUT=900000)
glovebox_test(ToolsTest)

set(wasi_probe "${CMAKE_CURRENT_BINARY_DIR}/wasi-probe.wasm")
add_custom_command(OUTPUT "${wasi_probe}"
    COMMAND clang-19 --target=wasm32 -Os -nostdlib -fno-builtin -Wall -Werror -o "${wasi_probe}"
            "${CMAKE_CURRENT_SOURCE_DIR}/wasi-probe.c"
    DEPENDS wasi-probe.c
    VERBATIM)
target_sources(ToolsTest PRIVATE "${wasi_probe}")
target_compile_definitions(ToolsTest PRIVATE WASI_PROBE="${wasi_probe}")
