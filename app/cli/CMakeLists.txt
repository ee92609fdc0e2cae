find_package(CLI11 REQUIRED)

add_executable(glovebox
    AgentCommands.cpp ApprovalCommands.cpp Arguments.cpp Command.cpp Demo.cpp Doctor.cpp EngineCommands.cpp
    InputReader.cpp McpClient.cpp McpConfig.cpp McpRelay.cpp NetworkCommands.cpp NewSandbox.cpp
    Output.cpp PolicyCommands.cpp SandboxCommands.cpp
    Serve.cpp ServiceAccount.cpp SessionCommands.cpp Supervisor.cpp TemplateCommands.cpp
    TransferCommands.cpp main.cpp)
target_link_libraries(glovebox PRIVATE glovebox_api glovebox_client CLI11::CLI11)
glovebox_target(glovebox)
qt_add_resources(glovebox demo PREFIX /demo BASE "${PROJECT_SOURCE_DIR}/resources/demo"
    FILES "${PROJECT_SOURCE_DIR}/resources/demo/policy.toml" "${PROJECT_SOURCE_DIR}/resources/demo/script.json")
