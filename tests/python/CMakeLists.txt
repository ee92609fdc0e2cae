foreach(name parsing sandbox)
    add_test(NAME python-${name} COMMAND /usr/bin/python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py")
    set_tests_properties(python-${name} PROPERTIES TIMEOUT 900
        ENVIRONMENT "GLOVEBOX_PROGRAM=$<TARGET_FILE:glovebox>;PYTHONPATH=${PROJECT_SOURCE_DIR}/python")
endforeach()
set_tests_properties(python-parsing PROPERTIES LABELS unit)
set_tests_properties(python-sandbox PROPERTIES LABELS clients)
