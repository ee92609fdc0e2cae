glovebox_library(rpc MOC
    PUBLIC glovebox_base Qt6::Network)
# glovebox-ocr takes this one alone, and so does not load Qt Network.
set_source_files_properties(Message.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
