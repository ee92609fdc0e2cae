# The engine's account may be unable to read the checkout, so the templates and the helper are compiled in.
add_subdirectory(helper)

file(GLOB_RECURSE template_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
    minimal/* desktop/* code/* browser/*)
set(entries "<file alias=\"glovebox-helper\">helper/glovebox-helper</file>\n")
foreach(file build-disk ${template_files})
    string(APPEND entries "<file alias=\"${file}\">${CMAKE_CURRENT_SOURCE_DIR}/${file}</file>\n")
endforeach()
set(list "${CMAKE_CURRENT_BINARY_DIR}/templates.qrc")
file(CONFIGURE OUTPUT "${list}" CONTENT "<RCC><qresource prefix=\"/vm-templates\">\n${entries}</qresource></RCC>\n")

# By a relative path, CMake would take a file named "glovebox" for that target.
list(TRANSFORM template_files PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
add_custom_command(OUTPUT templates.cpp
    COMMAND Qt6::rcc --name templates --compress-algo zlib --compress 1 --output templates.cpp "${list}"
    DEPENDS "${list}" glovebox-helper build-disk ${template_files}
    VERBATIM)
add_library(glovebox_templates STATIC "${CMAKE_CURRENT_BINARY_DIR}/templates.cpp")
target_link_libraries(glovebox_templates PRIVATE Qt6::Core)
