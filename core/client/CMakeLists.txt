glovebox_library(client
    PUBLIC glovebox_rpc glovebox_transfer
    PRIVATE glovebox_policy)
