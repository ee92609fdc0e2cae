add_subdirectory(guest)

glovebox_test(ApprovalTest LINKS glovebox_record)
glovebox_test(BrowserTest LINKS Qt6::Gui)
glovebox_test(CheckpointTest LINKS glovebox_test_network)
glovebox_test(ControlTest LINKS glovebox_client glovebox_test_network)
glovebox_test(InputTest LINKS glovebox_action Qt6::Gui)
target_compile_definitions(InputTest PRIVATE GLOVEBOX_RECORDER="$<TARGET_FILE:record-input>")
glovebox_test(LifecycleTest)
glovebox_test(NetworkTest LINKS glovebox_test_network)
glovebox_test(RemoteTest LINKS glovebox_client glovebox_test_sshd)
glovebox_test(RerunTest LINKS glovebox_exchange glovebox_test_network)
glovebox_test(TargetTest LINKS glovebox_test_network glovebox_test_pages)
target_sources(TargetTest PRIVATE GuestBoard.cpp)
target_compile_definitions(TargetTest PRIVATE GLOVEBOX_BOARD="$<TARGET_FILE:show-pages>")
add_dependencies(TargetTest show-pages)
glovebox_test(RecordTest LINKS glovebox_client glovebox_ocr glovebox_record glovebox_test_network)
glovebox_test(SignInTest LINKS glovebox_record glovebox_test_network)
glovebox_test(TransferTest)

glovebox_test(CrashTest LINKS glovebox_test_network)
add_dependencies(CrashTest glovebox-gui)
glovebox_test(HostileGuestTest LINKS glovebox_test_network)
target_compile_definitions(HostileGuestTest PRIVATE GLOVEBOX_FLOOD="$<TARGET_FILE:flood>")
add_dependencies(HostileGuestTest flood)
add_library(shifted-clock MODULE ShiftedClock.cpp)
glovebox_lint(shifted-clock)
glovebox_test(HostMishapTest)
target_compile_definitions(HostMishapTest PRIVATE GLOVEBOX_SHIFTED_CLOCK="$<TARGET_FILE:shifted-clock>")
add_dependencies(HostMishapTest shifted-clock)
glovebox_test(IsolationTest LINKS glovebox_record glovebox_test_network)
glovebox_test(JailTest LINKS glovebox_test_network)

glovebox_test(DemoTest)
glovebox_test(DesktopTest)
glovebox_test(TemplateBuildTest LINKS glovebox_image glovebox_test_network)
set_tests_properties(DesktopTest TemplateBuildTest PROPERTIES RESOURCE_LOCK images)
glovebox_test(ToolsTest)

# Firefox, or a boot, can take minutes on an emulated CPU when the host is busy.
get_directory_property(vm_tests TESTS)
set_tests_properties(${vm_tests} PROPERTIES ENVIRONMENT QTEST_FUNCTION_TIMEOUT=900000 TIMEOUT 1800)

set(wasi_probe "${CMAKE_CURRENT_BINARY_DIR}/wasi-probe.wasm")
add_custom_command(OUTPUT "${wasi_probe}"
    COMMAND clang-19 --target=wasm32 -Os -nostdlib -fno-builtin -Wall -Werror -o "${wasi_probe}"
            "${CMAKE_CURRENT_SOURCE_DIR}/wasi-probe.c"
    DEPENDS wasi-probe.c
    VERBATIM)
target_sources(ToolsTest PRIVATE "${wasi_probe}")
target_compile_definitions(ToolsTest PRIVATE WASI_PROBE="${wasi_probe}")
