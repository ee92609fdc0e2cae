glovebox_library(approval MOC
    PUBLIC glovebox_policy)
