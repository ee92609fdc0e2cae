# Without Qt, since it stands between libvirt and every start of QEMU.
pkg_check_modules(JAIL_SECCOMP REQUIRED IMPORTED_TARGET GLOBAL libseccomp)

add_executable(glovebox-jail FileView.cpp SyscallRules.cpp Tpm.cpp main.cpp)
target_link_libraries(glovebox-jail PRIVATE PkgConfig::JAIL_SECCOMP)
target_link_options(glovebox-jail PRIVATE -s)
set_target_properties(glovebox-jail PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" UNITY_BUILD ON)
glovebox_lint(glovebox-jail)

# The engine's account may be unable to read the folder that Glovebox lies in, so the program is compiled in.
set(list "${CMAKE_CURRENT_BINARY_DIR}/jail.qrc")
file(CONFIGURE OUTPUT "${list}" CONTENT "<RCC><qresource prefix=\"/vm\"><file>glovebox-jail</file></qresource></RCC>\n")
add_custom_command(OUTPUT jail.cpp
    COMMAND Qt6::rcc --name jail --no-compress --output jail.cpp "${list}"
    DEPENDS "${list}" glovebox-jail
    VERBATIM)
add_library(glovebox_jail_resource STATIC "${CMAKE_CURRENT_BINARY_DIR}/jail.cpp")
target_link_libraries(glovebox_jail_resource PRIVATE Qt6::Core)
