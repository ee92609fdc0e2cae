glovebox_library(launch
    SOURCES EngineSettings.cpp HostFigures.cpp KeptDisks.cpp Launcher.cpp MemoryQueue.cpp SavedStarts.cpp
            SetupProxy.cpp Spares.cpp Usage.cpp Vm.cpp
    PUBLIC glovebox_desktop glovebox_image glovebox_network
    PRIVATE glovebox_config glovebox_rpc)
