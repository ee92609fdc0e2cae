add_test(NAME recorded-applications COMMAND /usr/bin/python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/replay.py")
add_test(NAME live-application COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run" adminer --tasks "by Execute" --wait 2
                                       --folder "${CMAKE_BINARY_DIR}/apps")
set_tests_properties(recorded-applications live-application PROPERTIES
    LABELS apps TIMEOUT 900 ENVIRONMENT "GLOVEBOX_PROGRAM=$<TARGET_FILE:glovebox>")
