glovebox_library(secrets
    PUBLIC glovebox_policy)
