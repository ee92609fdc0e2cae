pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET GLOBAL libsodium)

glovebox_library(vault
    SOURCES Boxes.cpp Keyring.cpp Vault.cpp
    PUBLIC glovebox_base
    PRIVATE PkgConfig::SODIUM)
