glovebox_library(settle
    PUBLIC glovebox_guest glovebox_screen)
