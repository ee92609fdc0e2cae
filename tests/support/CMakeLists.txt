glovebox_library(test_support PCH test
    SOURCES LoopbackServer.cpp Processes.cpp Property.cpp TestEngine.cpp
    PUBLIC glovebox_base Qt6::Test rapidcheck)
target_include_directories(glovebox_test_support PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_compile_definitions(glovebox_test_support PUBLIC GLOVEBOX_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                        GLOVEBOX_BIN_DIR="${CMAKE_BINARY_DIR}/bin")

# Objects, since a linker would drop from a library what nothing calls.
add_library(glovebox_test_drain OBJECT DrainAtExit.cpp)
target_link_libraries(glovebox_test_drain PRIVATE Qt6::Test)
glovebox_target(glovebox_test_drain PCH test)

glovebox_library(test_network PCH test
    SOURCES ClosedNetwork.cpp GatewayRig.cpp MockServer.cpp
    PUBLIC glovebox_gateway glovebox_keys glovebox_test_support Qt6::Network)

glovebox_library(test_sshd PCH test
    SOURCES TestSshd.cpp
    PUBLIC glovebox_test_support Qt6::Network)

glovebox_library(test_pages PCH test
    SOURCES Pages.cpp
    PUBLIC glovebox_test_support Qt6::Gui)

glovebox_library(test_desktop PCH test
    SOURCES FakeDesktop.cpp
    PUBLIC glovebox_desktop glovebox_test_support)
