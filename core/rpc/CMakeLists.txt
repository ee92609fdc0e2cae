glovebox_library(rpc MOC
    SOURCES Message.cpp MessageChannel.cpp RpcClient.cpp UnixSocket.cpp
    PUBLIC glovebox_base Qt6::Network)
