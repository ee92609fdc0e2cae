find_program(GLOVEBOX_NODE node REQUIRED)

foreach(name approver browser-agents confinement examples guest hostile-agent interruptions mcp rest screen-text shell task template-choices)
    add_test(NAME ${name}-clients COMMAND "${GLOVEBOX_NODE}" "${CMAKE_CURRENT_SOURCE_DIR}/${name}.test.mjs")
    set_tests_properties(${name}-clients PROPERTIES
        LABELS clients TIMEOUT 900 ENVIRONMENT "GLOVEBOX_PROGRAM=$<TARGET_FILE:glovebox>")
endforeach()
add_test(NAME service-clients COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/own-system" "${GLOVEBOX_NODE}"
         "${CMAKE_CURRENT_SOURCE_DIR}/service.test.mjs")
set_tests_properties(service-clients PROPERTIES
    LABELS "clients;root" TIMEOUT 900 ENVIRONMENT "GLOVEBOX_PROGRAM=$<TARGET_FILE:glovebox>")
set_tests_properties(template-choices-clients PROPERTIES LABELS long TIMEOUT 1800)
set_tests_properties(browser-agents-clients PROPERTIES TIMEOUT 1800)
set_tests_properties(screen-text-clients PROPERTIES TIMEOUT 1800)
