find_package(OpenSSL 3 REQUIRED)
pkg_check_modules(QRCODEGEN REQUIRED IMPORTED_TARGET GLOBAL qrcodegencpp)

glovebox_library(web PCH unoptimised
    PUBLIC glovebox_client glovebox_http glovebox_runner
    PRIVATE glovebox_card glovebox_config glovebox_passkey OpenSSL::SSL PkgConfig::QRCODEGEN)
target_include_directories(glovebox_web PUBLIC ..)

file(GLOB page CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/resources/web/*")
list(FILTER page EXCLUDE REGEX "tsconfig.json$")
qt_add_resources(glovebox_web page PREFIX /web BASE "${PROJECT_SOURCE_DIR}/resources/web" FILES ${page})
qt_add_resources(glovebox_web page_icon PREFIX /web BASE "${PROJECT_SOURCE_DIR}/resources/icons"
    FILES "${PROJECT_SOURCE_DIR}/resources/icons/glovebox.svg")
