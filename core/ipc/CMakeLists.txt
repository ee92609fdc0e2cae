glovebox_library(ipc
    PUBLIC glovebox_policy
    PRIVATE glovebox_image glovebox_reviewer)
