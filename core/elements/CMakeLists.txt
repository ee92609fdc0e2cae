glovebox_library(elements
    PUBLIC glovebox_guest glovebox_ocr)
