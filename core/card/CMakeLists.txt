glovebox_library(card PCH unoptimised
    PUBLIC glovebox_approval glovebox_writes)
