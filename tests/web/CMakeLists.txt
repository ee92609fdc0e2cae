add_test(NAME real-clients COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run")
set_tests_properties(real-clients PROPERTIES
    LABELS long TIMEOUT 2400 RESOURCE_LOCK images ENVIRONMENT "GLOVEBOX_PROGRAM=$<TARGET_FILE:glovebox>")
