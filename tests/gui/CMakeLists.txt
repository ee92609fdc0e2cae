find_program(DBUS_RUN_SESSION dbus-run-session REQUIRED)
find_program(XVFB_RUN xvfb-run REQUIRED)

glovebox_add_precompiled_header(test_widgets ${GLOVEBOX_WIDGET_HEADERS} <QTest> LINKS Qt6::Test Qt6::Widgets)
glovebox_library(test_window PCH test_widgets
    SOURCES SampleSession.cpp StandInDesktop.cpp StandInEngine.cpp TestWindow.cpp
    PUBLIC glovebox_gui glovebox_test_support Qt6::DBus
    PRIVATE glovebox_sandbox)

foreach(name ApprovalCardTest DeskTest EveryViewTest FormsTest HostsTest PolicyEditorTest RealDeskTest
             RealFormsTest RealOriginsTest RealTaskTest RealWindowTest RealWritesTest ReplayTest WaylandTest
             WindowTest WritesTest)
    set(screen 1600x1000)
    if(name STREQUAL WaylandTest)
        set(screen 2560x1600)
    endif()
    add_executable(${name} ${name}.cpp)
    target_link_libraries(${name} PRIVATE glovebox_test_window)
    glovebox_target(${name} MOC PCH test_widgets)
    add_dependencies(${name} glovebox glovebox-gui)
    # A display and a bus of its own, and nothing of the desktop on which the tests were started.
    add_test(NAME ${name} COMMAND env -u WAYLAND_DISPLAY QT_QPA_PLATFORM=xcb
             ${DBUS_RUN_SESSION} "--config-file=${CMAKE_CURRENT_SOURCE_DIR}/bus.conf" --
             ${XVFB_RUN} --auto-servernum "--server-args=-screen 0 ${screen}x24" $<TARGET_FILE:${name}>)
    set_tests_properties(${name} PROPERTIES LABELS gui TIMEOUT 900 FAIL_REGULAR_EXPRESSION "\nSKIP   :")
endforeach()
add_test(NAME SmallScreenTest COMMAND env -u WAYLAND_DISPLAY QT_QPA_PLATFORM=xcb
         ${DBUS_RUN_SESSION} "--config-file=${CMAKE_CURRENT_SOURCE_DIR}/bus.conf" --
         ${XVFB_RUN} --auto-servernum "--server-args=-screen 0 1280x720x24" $<TARGET_FILE:EveryViewTest>
         everyWindowFitsTheScreen)
set_tests_properties(SmallScreenTest PROPERTIES LABELS gui TIMEOUT 900)
# In the images' shared folder, a removal fails during any build.
set_tests_properties(RealFormsTest PROPERTIES RESOURCE_LOCK images)
target_compile_definitions(EveryViewTest PRIVATE GUI_SOURCE_DIR="${PROJECT_SOURCE_DIR}/app/gui"
                                                 QT_TOOLS_DIR="${QT6_INSTALL_PREFIX}/${QT6_INSTALL_BINS}")
target_link_libraries(RealDeskTest PRIVATE glovebox_test_network)
target_link_libraries(RealOriginsTest PRIVATE glovebox_test_network)
target_link_libraries(RealTaskTest PRIVATE glovebox_test_network)
target_link_libraries(RealWindowTest PRIVATE glovebox_test_network)
target_link_libraries(RealWritesTest PRIVATE glovebox_test_network)
target_link_libraries(WritesTest PRIVATE glovebox_exchange)
target_link_libraries(HostsTest PRIVATE glovebox_test_sshd)
target_link_libraries(FormsTest PRIVATE PkgConfig::QRCODEGEN)
