glovebox_library(base)
set_source_files_properties(Version.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(glovebox_base PRIVATE GLOVEBOX_VERSION="${PROJECT_VERSION}")
