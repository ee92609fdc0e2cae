glovebox_library(guest
    PUBLIC glovebox_rpc)
