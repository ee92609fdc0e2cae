find_program(DBUS_RUN_SESSION dbus-run-session REQUIRED)
find_program(XVFB_RUN xvfb-run REQUIRED)

glovebox_add_precompiled_header(test_widgets ${GLOVEBOX_WIDGET_HEADERS} <QTest> LINKS Qt6::Test Qt6::Widgets)
glovebox_library(test_window PCH test_widgets
    SOURCES StandInEngine.cpp TestWindow.cpp
    PUBLIC glovebox_gui glovebox_test_support)

foreach(name ApprovalCardTest RealWindowTest WindowTest)
    add_executable(${name} ${name}.cpp)
    target_link_libraries(${name} PRIVATE glovebox_test_window)
    glovebox_target(${name} MOC PCH test_widgets)
    add_dependencies(${name} glovebox glovebox-gui)
    # A display and a bus of its own, and nothing of the desktop on which the tests were started.
    add_test(NAME ${name} COMMAND env -u WAYLAND_DISPLAY QT_QPA_PLATFORM=xcb
             ${DBUS_RUN_SESSION} "--config-file=${CMAKE_CURRENT_SOURCE_DIR}/bus.conf" --
             ${XVFB_RUN} --auto-servernum "--server-args=-screen 0 1600x1000x24" $<TARGET_FILE:${name}>)
    set_tests_properties(${name} PROPERTIES LABELS gui TIMEOUT 900 FAIL_REGULAR_EXPRESSION "\nSKIP   :")
endforeach()
target_link_libraries(RealWindowTest PRIVATE glovebox_test_network)
target_link_libraries(WindowTest PRIVATE Qt6::DBus)
