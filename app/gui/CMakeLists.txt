find_package(Qt6 REQUIRED COMPONENTS DBus)

set(GLOVEBOX_WIDGET_HEADERS
    <QAction> <QApplication> <QBoxLayout> <QDateTime> <QDialog> <QJsonArray> <QJsonObject> <QLabel> <QLineEdit>
    <QPainter> <QPointer> <QPushButton> <QScrollArea> <QSplitter> <QTimer> <QToolButton> <QTreeView>
    <chrono> <coroutine> <tl/expected.hpp>)
set(GLOVEBOX_WIDGET_HEADERS ${GLOVEBOX_WIDGET_HEADERS} PARENT_SCOPE)
glovebox_add_precompiled_header(widgets ${GLOVEBOX_WIDGET_HEADERS} LINKS Qt6::Widgets)

glovebox_library(gui MOC PCH widgets
    SOURCES Commands.cpp DemoRun.cpp MainWindow.cpp Settings.cpp WelcomePage.cpp
            activity/ActionEntry.cpp activity/ActionsPanel.cpp
            approval/ApprovalCard.cpp approval/ApprovalPanel.cpp approval/GuardedButton.cpp
            approval/RequestDetails.cpp approval/TargetPicture.cpp
            engine/EngineLink.cpp engine/EngineStatus.cpp engine/Subscription.cpp
            look/Colors.cpp look/Fonts.cpp look/Icons.cpp look/Theme.cpp
            network/AlarmBanner.cpp network/HostEntry.cpp network/NetworkPanel.cpp
            sandboxes/NewSandboxDialog.cpp sandboxes/SandboxInfo.cpp sandboxes/SandboxList.cpp
            sandboxes/SandboxModel.cpp sandboxes/SandboxPage.cpp
            screen/Mark.cpp screen/ScreenView.cpp
            transfers/DownloadsPanel.cpp transfers/Transfers.cpp
            widgets/Banner.cpp widgets/DetailPane.cpp widgets/Label.cpp widgets/Parts.cpp widgets/MessageBox.cpp
            widgets/Table.cpp widgets/TextView.cpp
    PUBLIC glovebox_client Qt6::Widgets
    PRIVATE glovebox_policy Qt6::DBus Qt6::Svg)
target_include_directories(glovebox_gui PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")

file(GLOB icons CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/resources/icons/*.svg")
qt_add_resources(glovebox_gui icons PREFIX / BASE "${PROJECT_SOURCE_DIR}/resources" FILES ${icons})
qt_add_resources(glovebox_gui style PREFIX / FILES look/style.qss)

add_executable(glovebox-gui main.cpp)
target_link_libraries(glovebox-gui PRIVATE glovebox_gui)
glovebox_target(glovebox-gui PCH widgets)
