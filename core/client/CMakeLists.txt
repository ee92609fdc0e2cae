glovebox_library(client
    SOURCES EngineConnection.cpp
    PUBLIC glovebox_rpc)
