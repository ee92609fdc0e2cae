find_package(Qt6 REQUIRED COMPONENTS DBus)

set(GLOVEBOX_WIDGET_HEADERS
    <QAction> <QApplication> <QBoxLayout> <QDateTime> <QDialog> <QJsonArray> <QJsonObject> <QLabel> <QLineEdit>
    <QPainter> <QPointer> <QPushButton> <QScrollArea> <QSplitter> <QTimer> <QToolButton> <QTreeView>
    <chrono> <coroutine> <tl/expected.hpp>)
set(GLOVEBOX_WIDGET_HEADERS ${GLOVEBOX_WIDGET_HEADERS} PARENT_SCOPE)
glovebox_add_precompiled_header(widgets ${GLOVEBOX_WIDGET_HEADERS} UNOPTIMISED LINKS Qt6::Widgets)

glovebox_library(gui MOC PCH widgets
    SOURCES Commands.cpp DemoRun.cpp MainWindow.cpp Settings.cpp Sidebar.cpp WelcomePage.cpp
            activity/ActionDetails.cpp activity/ActionEntry.cpp activity/ActionsPanel.cpp activity/Remark.cpp
            approval/ApprovalCard.cpp approval/ApprovalPanel.cpp approval/CardChoices.cpp approval/GrantsPanel.cpp
            approval/AccessChoice.cpp approval/ApprovalsWindow.cpp approval/MissedRequests.cpp
            approval/GuardedButton.cpp approval/RequestDetails.cpp approval/TargetPicture.cpp
            checkpoints/CheckpointActions.cpp checkpoints/CheckpointsPanel.cpp checkpoints/KeptDisksDialog.cpp
            control/ControlBar.cpp control/GuestInput.cpp control/HaltBanner.cpp
            desktop/Attention.cpp desktop/Notifications.cpp desktop/ScreenFit.cpp desktop/Translations.cpp
            devices/DevicesDialog.cpp devices/QrCodeView.cpp
            engine/EngineLink.cpp engine/EngineStatus.cpp engine/Subscription.cpp
            engine/HostIds.cpp engine/HostLink.cpp engine/MergedListing.cpp engine/Pulse.cpp
            evaluation/EpisodesPanel.cpp evaluation/EvaluationWindow.cpp evaluation/GridModel.cpp
            evaluation/GridView.cpp evaluation/ScoresPanel.cpp
            hosts/HostChoice.cpp hosts/HostSessions.cpp hosts/HostsBanner.cpp hosts/HostsDialog.cpp
            firstrun/ConnectDialog.cpp firstrun/MachineStep.cpp firstrun/SetupStep.cpp firstrun/TemplateStep.cpp
            look/Colors.cpp look/Fonts.cpp look/Icons.cpp look/Theme.cpp
            network/AlarmBanner.cpp network/HostEntry.cpp network/NetworkPanel.cpp
            origins/OriginNotes.cpp
            policy/ApplyMenu.cpp policy/PolicyCheck.cpp policy/PolicyChoice.cpp policy/PolicyDocument.cpp
            policy/PolicyEdit.cpp policy/PolicyFiles.cpp policy/PolicyView.cpp policy/PolicyWindow.cpp
            policy/TomlHighlighter.cpp policy/TryBox.cpp
            replay/CompareWindow.cpp replay/Integrity.cpp replay/Outline.cpp replay/Player.cpp replay/Recording.cpp
            replay/ReplayWindow.cpp replay/SessionFiles.cpp replay/StepDetails.cpp replay/StepList.cpp
            replay/Timeline.cpp replay/Transport.cpp
            sandboxes/LimitsForm.cpp sandboxes/NewSandboxDialog.cpp sandboxes/SandboxInfo.cpp sandboxes/SandboxList.cpp
            sandboxes/SandboxModel.cpp sandboxes/SandboxPage.cpp sandboxes/TemplateChoice.cpp sandboxes/UsageLine.cpp
            sandboxes/SandboxActions.cpp sandboxes/SandboxCaption.cpp
            screen/LiveFrame.cpp screen/Mark.cpp screen/ScreenView.cpp
            sessions/SessionDrop.cpp sessions/SessionFilters.cpp sessions/SessionRows.cpp sessions/SessionsPage.cpp
            task/ConversationPanel.cpp task/MessageEdit.cpp task/TaskBox.cpp task/TaskRun.cpp
            templates/BuildBar.cpp templates/TemplateCatalog.cpp templates/TemplateEntry.cpp
            templates/TemplatesDialog.cpp
            transfers/DownloadsPanel.cpp transfers/Transfers.cpp
            wall/Thumbnails.cpp wall/Wall.cpp wall/WallPage.cpp
            widgets/Banner.cpp widgets/DetailPane.cpp widgets/Label.cpp widgets/Parts.cpp widgets/MessageBox.cpp
            widgets/CloseGuard.cpp widgets/Table.cpp widgets/TextView.cpp
            writes/BackgroundWrites.cpp writes/FieldList.cpp writes/LiveWrites.cpp writes/WritesPanel.cpp
            approval/NotifierBanner.cpp
    PUBLIC glovebox_client glovebox_evaluation glovebox_models glovebox_record glovebox_writes Qt6::Widgets
    PRIVATE glovebox_card glovebox_policy PkgConfig::QRCODEGEN Qt6::DBus Qt6::Svg)
target_include_directories(glovebox_gui PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
# These handle every frame of the live view.
set_source_files_properties(screen/LiveFrame.cpp screen/ScreenView.cpp PROPERTIES
    COMPILE_OPTIONS $<$<CONFIG:Release>:-O2> SKIP_PRECOMPILE_HEADERS ON)

# The style sheet takes PNGs, drawn from the SVGs of the same name: for SVG it would need an image plug-in.
file(GLOB icons CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/resources/icons/*.svg"
                                  "${PROJECT_SOURCE_DIR}/resources/icons/*.png")
qt_add_resources(glovebox_gui icons PREFIX / BASE "${PROJECT_SOURCE_DIR}/resources" FILES ${icons})
qt_add_resources(glovebox_gui style PREFIX / FILES look/style.qss)

# Collects the window's strings for translators. Nothing else needs Qt's tools for that.
add_custom_target(lupdate VERBATIM
    COMMAND "${QT6_INSTALL_PREFIX}/${QT6_INSTALL_BINS}/lupdate" -I "${CMAKE_CURRENT_SOURCE_DIR}"
            -I "${PROJECT_SOURCE_DIR}/core" "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/core/card"
            -ts "${CMAKE_BINARY_DIR}/glovebox.ts")

add_executable(glovebox-gui main.cpp)
target_link_libraries(glovebox-gui PRIVATE glovebox_gui)
glovebox_target(glovebox-gui PCH widgets)
