find_package(SQLite3 3.38 REQUIRED)

glovebox_library(record
    SOURCES Database.cpp Event.cpp SessionLog.cpp SessionReader.cpp
    PUBLIC glovebox_base
    PRIVATE SQLite::SQLite3)
