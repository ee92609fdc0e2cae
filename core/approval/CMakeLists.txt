glovebox_library(approval MOC
    SOURCES Approval.cpp ApprovalQueue.cpp Grants.cpp
    PUBLIC glovebox_policy)
