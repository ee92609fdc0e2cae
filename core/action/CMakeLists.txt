pkg_check_modules(XKBCOMMON REQUIRED IMPORTED_TARGET GLOBAL xkbcommon)

glovebox_library(action
    PUBLIC glovebox_base PkgConfig::XKBCOMMON)
