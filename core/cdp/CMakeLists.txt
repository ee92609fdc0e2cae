glovebox_library(cdp
    PUBLIC glovebox_action)
