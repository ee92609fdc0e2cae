glovebox_library(doctor PCH unoptimised
    PUBLIC glovebox_client glovebox_http
    PRIVATE glovebox_confine glovebox_image glovebox_ipc glovebox_ocr glovebox_record glovebox_vm)
target_include_directories(glovebox_doctor PUBLIC ..)
