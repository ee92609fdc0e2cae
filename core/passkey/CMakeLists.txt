find_package(OpenSSL 3 REQUIRED)
pkg_check_modules(FIDO2 REQUIRED IMPORTED_TARGET GLOBAL libfido2>=1.10)

glovebox_library(passkey
    PUBLIC glovebox_base
    PRIVATE OpenSSL::Crypto PkgConfig::FIDO2)
