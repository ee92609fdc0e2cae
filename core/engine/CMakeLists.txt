glovebox_library(engine MOC
    PUBLIC glovebox_approval glovebox_hypervisor glovebox_image glovebox_ipc glovebox_keys glovebox_transfer
    PRIVATE glovebox_passkey)
qt_add_resources(glovebox_engine engine PREFIX /api BASE "${PROJECT_SOURCE_DIR}/resources/api"
    FILES "${PROJECT_SOURCE_DIR}/resources/api/openapi.json")
