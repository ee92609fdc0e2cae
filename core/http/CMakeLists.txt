find_package(Boost 1.74 REQUIRED CONFIG)
find_package(OpenSSL 3 REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(NGHTTP2 REQUIRED IMPORTED_TARGET GLOBAL libnghttp2>=1.50)

glovebox_library(http
    PUBLIC glovebox_policy glovebox_rpc
    PRIVATE glovebox_config Boost::headers OpenSSL::SSL PkgConfig::NGHTTP2 ZLIB::ZLIB)
