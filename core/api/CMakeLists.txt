find_package(Boost 1.74 CONFIG REQUIRED)

glovebox_library(api MOC
    SOURCES AgentRoutes.cpp ApprovalMethods.cpp ControlMethods.cpp Engine.cpp EngineMethods.cpp HttpParser.cpp HttpServer.cpp
            CheckpointMethods.cpp
            McpOverHttp.cpp McpSession.cpp NetworkMethods.cpp OperatorSession.cpp
            SafetyCopies.cpp SandboxMethods.cpp ToolCatalogue.cpp TransferMethods.cpp WatchMethods.cpp
    PUBLIC glovebox_sandbox
    PRIVATE Boost::headers)
qt_add_resources(glovebox_api api PREFIX /api BASE "${PROJECT_SOURCE_DIR}/resources/api"
    FILES "${PROJECT_SOURCE_DIR}/resources/api/openapi.json" "${PROJECT_SOURCE_DIR}/resources/api/tools.json")
