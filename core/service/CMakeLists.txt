glovebox_library(service
    PUBLIC glovebox_sandbox
    PRIVATE glovebox_card glovebox_cdp glovebox_passkey)
qt_add_resources(glovebox_service service PREFIX /api BASE "${PROJECT_SOURCE_DIR}/resources/api"
    FILES "${PROJECT_SOURCE_DIR}/resources/api/tools.json")
