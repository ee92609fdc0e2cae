glovebox_library(desktop
    PUBLIC glovebox_action glovebox_guest glovebox_screen glovebox_transfer glovebox_vm)
