find_package(OpenSSL 3 REQUIRED)
find_package(SQLite3 3.38 REQUIRED)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)

glovebox_library(record
    PUBLIC glovebox_base glovebox_vault Qt6::Gui
    PRIVATE glovebox_config glovebox_ocr glovebox_passkey glovebox_screen OpenSSL::Crypto PkgConfig::ZSTD
            SQLite::SQLite3)
