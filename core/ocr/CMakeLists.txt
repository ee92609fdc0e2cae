glovebox_library(ocr
    PUBLIC glovebox_base Qt6::Gui
    PRIVATE glovebox_rpc)
