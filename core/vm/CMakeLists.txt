add_subdirectory(jail)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
glovebox_library(vm
    SOURCES ${sources}
    PUBLIC glovebox_base
    PRIVATE glovebox_config glovebox_jail_resource)
pkg_get_variable(libvirt_folder libvirt libdir)
target_compile_definitions(glovebox_vm PRIVATE
    GLOVEBOX_LIBVIRT_DRIVER="${libvirt_folder}/libvirt/connection-driver/libvirt_driver_qemu.so")
