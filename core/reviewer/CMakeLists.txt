glovebox_library(reviewer
    PUBLIC glovebox_policy
    PRIVATE glovebox_http)
