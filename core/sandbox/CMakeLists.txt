glovebox_library(sandbox MOC
    SOURCES ActionPath.cpp AgentTransfer.cpp CallQueue.cpp Cargo.cpp IntentGate.cpp NetworkActivity.cpp
            NetworkOverseer.cpp OperatorCommand.cpp OperatorTransfer.cpp Sandbox.cpp SandboxContext.cpp
            SandboxManager.cpp SandboxNetwork.cpp SandboxOptions.cpp Verdicts.cpp
    PUBLIC glovebox_approval glovebox_desktop glovebox_image glovebox_network glovebox_record)
