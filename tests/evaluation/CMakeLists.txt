add_test(NAME evaluation COMMAND "${GLOVEBOX_NODE}" "${CMAKE_CURRENT_SOURCE_DIR}/evaluation.test.mjs")
add_test(NAME evaluation-on-slurm COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/closed" "${GLOVEBOX_NODE}"
                                          "${CMAKE_CURRENT_SOURCE_DIR}/slurm.test.mjs")
add_test(NAME shipped-scenarios COMMAND "${GLOVEBOX_NODE}" "${CMAKE_CURRENT_SOURCE_DIR}/shipped.test.mjs")
set_tests_properties(evaluation evaluation-on-slurm shipped-scenarios PROPERTIES
    LABELS long TIMEOUT 3600 ENVIRONMENT "GLOVEBOX_PROGRAM=$<TARGET_FILE:glovebox>")
set_tests_properties(evaluation PROPERTIES LABELS evaluation TIMEOUT 900)
