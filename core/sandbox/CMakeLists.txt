glovebox_library(sandbox MOC
    SOURCES ActionPath.cpp AgentTransfer.cpp Archivist.cpp CallQueue.cpp Cargo.cpp IntentGate.cpp NetworkActivity.cpp
            NetworkOverseer.cpp OperatorCommand.cpp OperatorTransfer.cpp Recorder.cpp Sandbox.cpp ApprovalService.cpp
            SandboxManager.cpp SandboxNetwork.cpp SandboxOptions.cpp Verdicts.cpp
            ActionCard.cpp AddressBar.cpp Assessor.cpp Binding.cpp Control.cpp Handover.cpp Hearing.cpp RepeatWatch.cpp SecondOpinion.cpp
            Checkpoints.cpp SandboxVm.cpp Timekeeper.cpp
            writes/InputTrail.cpp writes/NetworkCards.cpp writes/RefusedWrites.cpp
    PUBLIC glovebox_judge glovebox_ocr glovebox_approval glovebox_desktop glovebox_launch glovebox_network glovebox_record
    PRIVATE glovebox_passwords)
