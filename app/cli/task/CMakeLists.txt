glovebox_library(task PCH unoptimised
    PUBLIC glovebox_cli glovebox_models)
