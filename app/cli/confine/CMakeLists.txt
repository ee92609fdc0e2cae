pkg_check_modules(CONFINE_SECCOMP REQUIRED IMPORTED_TARGET GLOBAL libseccomp)

glovebox_library(confine
    SOURCES ConnectBroker.cpp Keeper.cpp MountView.cpp Privileges.cpp Trial.cpp View.cpp
    PUBLIC glovebox_base
    PRIVATE glovebox_rpc PkgConfig::CONFINE_SECCOMP)
target_include_directories(glovebox_confine PRIVATE ..)
