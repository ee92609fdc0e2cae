glovebox_library(runner
    PUBLIC glovebox_models glovebox_pyautogui Qt6::Network
    PRIVATE glovebox_screen)
file(GLOB prompts CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/resources/runner/*.txt")
qt_add_resources(glovebox_runner prompts PREFIX /runner BASE "${PROJECT_SOURCE_DIR}/resources/runner" FILES ${prompts})
