pkg_check_modules(SLIRP REQUIRED IMPORTED_TARGET GLOBAL slirp)
pkg_check_modules(SECCOMP REQUIRED IMPORTED_TARGET GLOBAL libseccomp)

glovebox_library(gateway
    PUBLIC glovebox_http glovebox_secrets glovebox_settle
    PRIVATE PkgConfig::SECCOMP PkgConfig::SLIRP)
