glovebox_library(passwords
    PUBLIC glovebox_record
    PRIVATE glovebox_action glovebox_ocr glovebox_policy)
