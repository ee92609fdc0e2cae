glovebox_library(base
    SOURCES Account.cpp Async.cpp Clock.cpp Files.cpp Home.cpp Ids.cpp InertJson.cpp Json.cpp Process.cpp Result.cpp
            Decoding.cpp DiskFiles.cpp LateLibrary.cpp Lineage.cpp OutputFile.cpp Text.cpp Unfinished.cpp Units.cpp
            Version.cpp Worker.cpp)
set_source_files_properties(Version.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
target_compile_definitions(glovebox_base PRIVATE GLOVEBOX_VERSION="${PROJECT_VERSION}")
