pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET GLOBAL re2)
pkg_check_modules(IDN2 REQUIRED IMPORTED_TARGET GLOBAL libidn2)
pkg_check_modules(PSL REQUIRED IMPORTED_TARGET GLOBAL libpsl)

set(built_ins "")
foreach(name locked standard browse dev observe)
    set(file "${PROJECT_SOURCE_DIR}/resources/policies/${name}.toml")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
    file(READ "${file}" text)
    string(APPEND built_ins "{\"${name}\", R\"toml(${text})toml\"},\n")
endforeach()
file(CONFIGURE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/BuiltInPolicies.inc" CONTENT "@built_ins@" @ONLY)

glovebox_library(policy
    SOURCES Amendments.cpp Decision.cpp Host.cpp HostPattern.cpp Pattern.cpp Policy.cpp PolicyReader.cpp PolicySource.cpp
            PolicyWriter.cpp Request.cpp RequestFields.cpp RequestRules.cpp Requirement.cpp SensitiveContent.cpp
    PUBLIC glovebox_base
    PRIVATE glovebox_config PkgConfig::RE2 PkgConfig::IDN2 PkgConfig::PSL)
target_include_directories(glovebox_policy PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
