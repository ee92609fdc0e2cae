glovebox_library(writes
    PUBLIC glovebox_policy glovebox_record)
