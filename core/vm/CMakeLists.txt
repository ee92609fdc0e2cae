pkg_check_modules(LIBVIRT REQUIRED IMPORTED_TARGET GLOBAL libvirt libvirt-qemu)

glovebox_library(vm
    SOURCES Acceleration.cpp DomainXml.cpp Hypervisor.cpp InputEvents.cpp Libvirt.cpp Machine.cpp VmNeeds.cpp
    PUBLIC glovebox_base
    PRIVATE PkgConfig::LIBVIRT)
