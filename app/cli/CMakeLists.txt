find_package(CLI11 REQUIRED)

add_subdirectory(confine)

add_executable(glovebox
    AgentCommands.cpp ApprovalCommands.cpp ApprovalWatch.cpp Arguments.cpp Command.cpp ControlCommands.cpp
    Demo.cpp DemoAgent.cpp DemoAudience.cpp
    DemoShop.cpp Doctor.cpp EngineCommands.cpp
    EvidenceCommands.cpp ExchangeCommands.cpp InputReader.cpp McpClient.cpp McpConfig.cpp McpRelay.cpp NetworkCommands.cpp NewSandbox.cpp
    CheckpointCommands.cpp Output.cpp PolicyCommands.cpp RedactCommand.cpp ReplayCommand.cpp SandboxCommands.cpp
    SecretCommands.cpp
    Completion.cpp ManPage.cpp PolicyReplayCommand.cpp Rerun.cpp RerunCommand.cpp RunCommand.cpp
    Serve.cpp ServiceAccount.cpp SearchCommands.cpp SessionCommands.cpp Supervisor.cpp TemplateCommands.cpp
    AgentSocket.cpp BackgroundProcesses.cpp ChildCommand.cpp Collector.cpp HeldDownloads.cpp TerminalQuestion.cpp
    AgentEndpoint.cpp OnHost.cpp Relay.cpp StreamTunnel.cpp
    HelpGroups.cpp TerminalCard.cpp WritesCommand.cpp
    TransferCommands.cpp main.cpp)
target_link_libraries(glovebox PRIVATE glovebox_api glovebox_client glovebox_confine glovebox_exchange CLI11::CLI11)
glovebox_target(glovebox)
qt_add_resources(glovebox demo PREFIX /demo BASE "${PROJECT_SOURCE_DIR}/resources/demo"
    FILES "${PROJECT_SOURCE_DIR}/resources/demo/policy.toml" "${PROJECT_SOURCE_DIR}/resources/demo/shop.html"
          "${PROJECT_SOURCE_DIR}/resources/demo/terminal.json")
