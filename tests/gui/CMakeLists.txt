find_program(XVFB_RUN xvfb-run REQUIRED)

glovebox_library(test_window PCH widgets
    SOURCES StandInEngine.cpp TestWindow.cpp
    PUBLIC glovebox_gui glovebox_test_support)

foreach(name ApprovalCardTest RealWindowTest WindowTest)
    add_executable(${name} ${name}.cpp)
    target_link_libraries(${name} PRIVATE glovebox_test_window)
    glovebox_target(${name} MOC PCH widgets)
    add_dependencies(${name} glovebox glovebox-gui)
    # A display of its own, and nothing of the desktop on which the tests were started.
    add_test(NAME ${name} COMMAND env -u WAYLAND_DISPLAY -u DBUS_SESSION_BUS_ADDRESS QT_QPA_PLATFORM=xcb
             ${XVFB_RUN} --auto-servernum "--server-args=-screen 0 1600x1000x24" $<TARGET_FILE:${name}>)
    set_tests_properties(${name} PROPERTIES LABELS gui TIMEOUT 900 FAIL_REGULAR_EXPRESSION "\nSKIP   :")
endforeach()
target_link_libraries(RealWindowTest PRIVATE glovebox_test_network)
