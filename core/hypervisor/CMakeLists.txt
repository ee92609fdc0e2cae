pkg_check_modules(LIBVIRT REQUIRED IMPORTED_TARGET GLOBAL libvirt>=8.2 libvirt-qemu)

glovebox_library(hypervisor
    PUBLIC glovebox_vm PkgConfig::LIBVIRT)
