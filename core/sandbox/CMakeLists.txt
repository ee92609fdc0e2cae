glovebox_library(sandbox MOC
    SOURCES ActionPath.cpp CallQueue.cpp IntentGate.cpp NetworkActivity.cpp NetworkOverseer.cpp OperatorCommand.cpp
            Sandbox.cpp SandboxContext.cpp
            SandboxManager.cpp SandboxNetwork.cpp SandboxOptions.cpp
    PUBLIC glovebox_approval glovebox_desktop glovebox_image glovebox_network glovebox_record)
