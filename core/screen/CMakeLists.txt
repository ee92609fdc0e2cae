pkg_check_modules(ISAL REQUIRED IMPORTED_TARGET GLOBAL libisal)

glovebox_library(screen MOC
    PUBLIC glovebox_base Qt6::Gui Qt6::Network
    PRIVATE PkgConfig::ISAL)
