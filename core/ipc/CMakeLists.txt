glovebox_library(ipc
    PUBLIC glovebox_policy
    PRIVATE glovebox_approval glovebox_image glovebox_reviewer)
