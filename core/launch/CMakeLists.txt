glovebox_library(launch MOC
    PUBLIC glovebox_desktop glovebox_gateway glovebox_image glovebox_ipc)
