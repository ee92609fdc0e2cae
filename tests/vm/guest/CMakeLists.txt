pkg_check_modules(GUEST_XCB REQUIRED xcb-xtest xcb)

# These run inside the guest, so they are static.
function(glovebox_guest_program name source)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE ${GUEST_XCB_STATIC_LIBRARIES})
    target_link_options(${name} PRIVATE -static -s)
    glovebox_lint(${name})
endfunction()

glovebox_guest_program(flood Flood.cpp)
target_compile_options(flood PRIVATE -O2)
glovebox_guest_program(record-input RecordInput.cpp)
glovebox_guest_program(show-pages ShowPages.cpp)
target_compile_options(show-pages PRIVATE -O2)
