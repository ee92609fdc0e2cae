glovebox_library(approval MOC
    SOURCES Approval.cpp ApprovalQueue.cpp
    PUBLIC glovebox_base)
