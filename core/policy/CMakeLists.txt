pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET GLOBAL re2)
pkg_check_modules(IDN2 REQUIRED IMPORTED_TARGET GLOBAL libidn2)
pkg_check_modules(PSL REQUIRED IMPORTED_TARGET GLOBAL libpsl)

# embed_toml(OUTPUT FOLDER NAME...) writes resources/FOLDER/NAME.toml as the initialisers {"NAME", "text"}.
function(embed_toml output folder)
    set(entries "")
    foreach(name ${ARGN})
        set(file "${PROJECT_SOURCE_DIR}/resources/${folder}/${name}.toml")
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
        file(READ "${file}" text)
        string(APPEND entries "{\"${name}\", R\"toml(${text})toml\"},\n")
    endforeach()
    file(CONFIGURE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${output}" CONTENT "@entries@" @ONLY)
endfunction()

embed_toml(BuiltInPolicies.inc policies locked standard browse dev observe)
embed_toml(ClickPackFiles.inc rules/clicks central de el en es fr it ja ko nl nordic pt ru tr zh)
embed_toml(CommandPackFiles.inc rules commands)
embed_toml(RequestVocabulary.inc rules requests)

glovebox_library(policy
    PUBLIC glovebox_action
    PRIVATE glovebox_config PkgConfig::RE2 PkgConfig::IDN2 PkgConfig::PSL)
target_include_directories(glovebox_policy PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
