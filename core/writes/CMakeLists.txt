glovebox_library(writes
    SOURCES RecordedWrite.cpp SentFields.cpp WriteList.cpp
    PUBLIC glovebox_record)
