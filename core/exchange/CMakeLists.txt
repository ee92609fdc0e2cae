glovebox_library(exchange
    PUBLIC glovebox_action glovebox_ocr glovebox_policy glovebox_pyautogui glovebox_writes
    PRIVATE glovebox_models glovebox_screen)
set(icon "${PROJECT_SOURCE_DIR}/resources/icons/glovebox.svg")
set_source_files_properties("${icon}" PROPERTIES QT_RESOURCE_ALIAS glovebox.svg)
qt_add_resources(glovebox_exchange report PREFIX /report FILES report.css "${icon}")
