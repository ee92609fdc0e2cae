glovebox_test(HostAdviceTest LINKS glovebox_doctor glovebox_vm)
set_tests_properties(HostAdviceTest PROPERTIES LABELS unit)

find_program(GLOVEBOX_NODE node REQUIRED)
foreach(name remedies selftest)
    add_test(NAME ${name}-hosts COMMAND "${GLOVEBOX_NODE}" "${CMAKE_CURRENT_SOURCE_DIR}/${name}.test.mjs")
    set_tests_properties(${name}-hosts PROPERTIES
        LABELS clients TIMEOUT 900 ENVIRONMENT "GLOVEBOX_PROGRAM=$<TARGET_FILE:glovebox>")
endforeach()
