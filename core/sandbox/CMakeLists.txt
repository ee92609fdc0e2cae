glovebox_library(sandbox MOC
    SOURCES ActionPath.cpp CallQueue.cpp IntentGate.cpp OperatorCommand.cpp Sandbox.cpp SandboxContext.cpp
            SandboxManager.cpp SandboxOptions.cpp
    PUBLIC glovebox_approval glovebox_desktop glovebox_image glovebox_policy glovebox_record)
