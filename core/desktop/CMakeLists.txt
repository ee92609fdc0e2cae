glovebox_library(desktop
    PUBLIC glovebox_action glovebox_settle glovebox_transfer glovebox_vm)
