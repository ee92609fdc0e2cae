glovebox_library(models
    PUBLIC glovebox_base
    PRIVATE glovebox_config glovebox_vault)
qt_add_resources(glovebox_models models PREFIX /runner BASE "${PROJECT_SOURCE_DIR}/resources/runner"
    FILES "${PROJECT_SOURCE_DIR}/resources/runner/models.toml")
