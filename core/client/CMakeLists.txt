glovebox_library(client
    SOURCES EngineConnection.cpp FileTransfers.cpp
    PUBLIC glovebox_rpc glovebox_transfer)
