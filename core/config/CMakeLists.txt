find_package(tomlplusplus REQUIRED)

glovebox_library(config
    PUBLIC glovebox_base
    PRIVATE tomlplusplus::tomlplusplus)
