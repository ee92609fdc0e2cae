foreach(name boot import)
    add_test(NAME ${name}-disks COMMAND "${GLOVEBOX_NODE}" "${CMAKE_CURRENT_SOURCE_DIR}/${name}.test.mjs")
    set_tests_properties(${name}-disks PROPERTIES
        LABELS clients TIMEOUT 1800 ENVIRONMENT "GLOVEBOX_PROGRAM=$<TARGET_FILE:glovebox>")
endforeach()
set_tests_properties(boot-disks PROPERTIES LABELS long)
