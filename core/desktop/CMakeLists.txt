glovebox_library(desktop
    SOURCES Desktop.cpp GuestFiles.cpp GuestTools.cpp InputDriver.cpp InputPort.cpp UsKeyboard.cpp
    PUBLIC glovebox_action glovebox_guest glovebox_screen glovebox_transfer glovebox_vm)
