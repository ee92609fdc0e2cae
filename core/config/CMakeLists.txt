find_package(tomlplusplus REQUIRED)

glovebox_library(config
    SOURCES TomlValue.cpp
    PUBLIC glovebox_base
    PRIVATE tomlplusplus::tomlplusplus)
