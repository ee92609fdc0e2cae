glovebox_library(sandbox MOC
    PUBLIC glovebox_approval glovebox_elements glovebox_launch glovebox_ocr glovebox_record glovebox_reviewer
    PRIVATE glovebox_passwords)
