# Runs inside the guest, so it is static.
pkg_check_modules(RECORDER_LIBRARIES REQUIRED xcb)
add_executable(record-input RecordInput.cpp)
target_link_libraries(record-input PRIVATE ${RECORDER_LIBRARIES_STATIC_LIBRARIES})
target_link_options(record-input PRIVATE -static -s)
glovebox_lint(record-input)
