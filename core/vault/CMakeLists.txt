pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET GLOBAL libsodium)

glovebox_library(vault
    PUBLIC glovebox_base
    PRIVATE PkgConfig::SODIUM)
