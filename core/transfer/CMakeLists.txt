glovebox_library(transfer
    PUBLIC glovebox_base)
