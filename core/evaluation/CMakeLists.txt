glovebox_library(evaluation PCH unoptimised
    PUBLIC glovebox_approval glovebox_record
    PRIVATE glovebox_config)
