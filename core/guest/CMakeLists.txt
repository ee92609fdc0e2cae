glovebox_library(guest
    SOURCES ConsoleTail.cpp GuestHelper.cpp
    PUBLIC glovebox_rpc)
