glovebox_library(transfer
    SOURCES FileTree.cpp HostFiles.cpp
    PUBLIC glovebox_base)
