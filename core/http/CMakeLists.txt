find_package(Boost 1.74 REQUIRED CONFIG)
find_package(OpenSSL 3 REQUIRED)
find_package(ZLIB REQUIRED)

glovebox_library(http
    PUBLIC glovebox_policy glovebox_rpc
    PRIVATE glovebox_config Boost::headers OpenSSL::SSL ZLIB::ZLIB)
