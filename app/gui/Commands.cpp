#include "Commands.h"

#include "Settings.h"
#include "base/Text.h"
#include "base/Version.h"
#include "control/ControlBar.h"
#include "look/Icons.h"
#include "look/Theme.h"
#include "widgets/MessageBox.h"
#include "widgets/Parts.h"

#include <QActionGroup>
#include <QMainWindow>
#include <QMenuBar>
#include <QSettings>

namespace glovebox {

namespace {

QString withKeys(const QString &purpose, const QAction *action)
{
    const QString keys = action->shortcut().toString(QKeySequence::NativeText);
    return keys.isEmpty() ? purpose : formatted("%1 (%2)", purpose, keys);
}

/// Checks `action` as it was left, and saves each change.
void rememberChecked(QAction *action, QSettings &settings, const QString &key, bool usual)
{
    action->setCheckable(true);
    action->setChecked(settings.value(key, usual).toBool());
    QObject::connect(action, &QAction::toggled, &settings, [&settings, key](bool on) { settings.setValue(key, on); });
}

QAction *addCommand(QMenu *menu, const QString &objectName, const QString &text, const QKeySequence &keys = {},
                    const QString &iconName = {})
{
    QAction *action = menu->addAction(text);
    action->setObjectName(objectName);
    action->setShortcut(keys);
    if (!iconName.isEmpty())
        action->setIcon(icon(iconName));
    action->setToolTip(withKeys(action->toolTip(), action));
    // Shortcuts then work while the menu bar is hidden.
    QWidget *window = menu;
    while (window->parentWidget())
        window = window->parentWidget();
    window->addAction(action);
    return action;
}

} // namespace

Commands::Commands(QMainWindow &window, Theme &theme, QSettings &settings)
{
    QMenu *file = window.menuBar()->addMenu(tr("&File"));
    newSandbox = addCommand(file, "newSandbox", tr("&New sandbox…"), QKeySequence::New, "add");
    newTask = addCommand(file, "showTaskBox", tr("New t&ask"), tr("Ctrl+Shift+N"), "claim");
    runDemo = addCommand(file, "runDemo", tr("Run the &demo"), {}, "play");
    file->addSeparator();
    sessions = addCommand(file, "showSessions", tr("&Search sessions"), QKeySequence::Find, "history");
    openSession = addCommand(file, "openSession", tr("&Open a session file…"), tr("Ctrl+Shift+O"), "file");
    openEvaluation = addCommand(file, "openEvaluation", tr("Open an &evaluation…"));
    file->addSeparator();
    templates = addCommand(file, "showTemplates", tr("&Templates…"), tr("Ctrl+T"));
    editPolicy = addCommand(file, "editPolicy", tr("&Policy editor"), tr("Ctrl+E"));
    keptDisks = addCommand(file, "showKeptDisks", tr("&Kept disks…"));
    hosts = addCommand(file, "showHosts", tr("&Hosts…"), {}, "globe");
    devices = addCommand(file, "showDevices", tr("Appro&vers' devices…"), {}, "person");
    file->addSeparator();
    QAction *close = addCommand(file, "closeWindow", tr("&Close window"), tr("Ctrl+Q"));
    connect(close, &QAction::triggered, &window, &QWidget::close);

    QMenu *sandbox = window.menuBar()->addMenu(tr("&Sandbox"));
    halt = addCommand(sandbox, "halt", tr("&Stop everything"), {}, "stop");
    halt->setShortcuts({Qt::Key_F9, Qt::Key_Pause});
    sandbox->addSeparator();
    takeOver = addCommand(sandbox, "takeOver", tr("&Take over"), takeOverKey, "person");
    pause = addCommand(sandbox, "pause", {}, Qt::Key_F8);
    replay = addCommand(sandbox, "replay", tr("&Replay so far"), tr("Ctrl+L"), "history");
    copyId = addCommand(sandbox, "copyId", tr("Copy &id"), tr("Ctrl+I"));
    sandbox->addSeparator();
    sendClipboard = addCommand(sandbox, "sendClipboard", tr("&Paste your clipboard to the guest"), tr("Ctrl+Shift+V"),
                               "clipboard-in");
    fetchClipboard =
        addCommand(sandbox, "fetchClipboard", tr("&Copy the guest's clipboard"), tr("Ctrl+Shift+C"), "clipboard-out");
    sendFiles = addCommand(sandbox, "sendFiles", tr("Send &files…"), QKeySequence::Open, "file-in");
    sandbox->addSeparator();
    checkpoint = addCommand(sandbox, "checkpoint", tr("Take a chec&kpoint"), tr("Ctrl+K"), "flag");
    fork = addCommand(sandbox, "fork", tr("F&ork"), {}, "fork");
    reset = addCommand(sandbox, "reset", tr("R&eset…"));
    keep = addCommand(sandbox, "keep", tr("Keep t&he disk"));
    keep->setCheckable(true);
    saveTemplate = addCommand(sandbox, "saveTemplate", tr("S&ave as a template…"));
    sandbox->addSeparator();
    destroy = addCommand(sandbox, "destroy", tr("&Destroy…"), tr("Ctrl+D"), "destroy");

    destroy->setToolTip(withKeys(tr("Destroy the sandbox"), destroy));

    addViewMenu(window, theme, settings);

    QMenu *help = window.menuBar()->addMenu(tr("&Help"));
    welcome = addCommand(help, "showWelcome", tr("&First steps"));
    connectAgent = addCommand(help, "connectAgent", tr("&Connect an agent…"), QKeySequence::HelpContents);
    connect(addCommand(help, "about", tr("&About Glovebox")), &QAction::triggered, this,
            [&window] { showAbout(&window); });
}

void Commands::offerFor(const SandboxInfo &sandbox) const
{
    for (QAction *action : {copyId, replay, conversation, fit, actualSize})
        action->setEnabled(!sandbox.id().isEmpty());
    destroy->setEnabled(sandbox.isStarting() || sandbox.isRunning());
    for (QAction *action : {sendClipboard, fetchClipboard, sendFiles, takeOver})
        action->setEnabled(sandbox.isRunning());
    for (QAction *action : {checkpoint, fork, reset, keep, saveTemplate})
        action->setEnabled(sandbox.isRunning() && !sandbox.isBusy());
    keep->setChecked(sandbox.keepsDisk());
    pause->setEnabled(sandbox.isRunning() && !sandbox.isTakenOver());
    pause->setText(sandbox.isPaused() ? tr("Res&ume the agent") : tr("Pa&use the agent"));
    pause->setToolTip(withKeys(pause->iconText(), pause));
    pause->setIcon(icon(sandbox.isPaused() ? "play" : "pause"));
}

void Commands::showFullScreen(bool isFullScreen) const
{
    fullScreen->setText(isFullScreen ? tr("Leave f&ull screen") : tr("F&ull screen"));
    fullScreen->setToolTip(withKeys(fullScreen->iconText(), fullScreen));
    fullScreen->setIcon(icon(isFullScreen ? "windowed" : "full-screen"));
}

void Commands::addViewMenu(QMainWindow &window, Theme &theme, QSettings &settings)
{
    QMenu *view = window.menuBar()->addMenu(tr("&View"));
    wall = addCommand(view, "showWall", tr("&Wall"), tr("Ctrl+G"), "wall");
    nextSandbox = addCommand(view, "nextSandbox", tr("&Next sandbox"), tr("Ctrl+PgDown"), "next");
    previousSandbox = addCommand(view, "previousSandbox", tr("&Previous sandbox"), tr("Ctrl+PgUp"), "previous");
    view->addSeparator();
    goToRequest = addCommand(view, "goToRequest", tr("Go to the &request"), tr("Ctrl+R"));
    approvalsWindow = addCommand(view, "showApprovals", tr("&Approvals window"), tr("Ctrl+Shift+A"), "shield");
    view->addSeparator();

    auto *zoom = new QActionGroup(this);
    fit = zoom->addAction(addCommand(view, "fit", tr("&Fit"), tr("Ctrl+0"), "fit"));
    actualSize = zoom->addAction(addCommand(view, "actualSize", tr("Actual si&ze"), tr("Ctrl+1"), "actual-size"));
    fit->setCheckable(true);
    fit->setChecked(true);
    rememberChecked(actualSize, settings, "layout/actualSize", false);
    // In a menu, an icon would take the place of the mark.
    for (QAction *choice : zoom->actions())
        choice->setIconVisibleInMenu(false);
    fullScreen = addCommand(view, "fullScreen", {}, Qt::Key_F11);
    leaveFullScreen = keyAction(&window, "leaveFullScreen", tr("Leave full screen"), Qt::Key_Escape);
    view->addSeparator();
    conversation = addCommand(view, "showConversation", tr("Task and &conversation"), tr("Ctrl+J"), "claim");
    sidebar = addCommand(view, "showSidebar", tr("&Sidebar"), tr("Ctrl+B"));
    rememberChecked(sidebar, settings, "layout/sidebar", true);
    addThemes(view->addMenu(tr("&Theme")), theme, settings);
}

void Commands::addThemes(QMenu *menu, Theme &theme, QSettings &settings)
{
    auto *group = new QActionGroup(this);
    const auto add = [&](Theme::Choice choice, const QString &name, const QString &text) {
        QAction *action = group->addAction(addCommand(menu, name + "Theme", text));
        action->setCheckable(true);
        connect(action, &QAction::triggered, this, [&theme, &settings, choice, name] {
            theme.choose(choice);
            settings.setValue("theme", name);
        });
        if (savedTheme(settings) == choice) {
            action->setChecked(true);
            theme.choose(choice);
        }
    };
    add(Theme::Choice::System, "system", tr("Follow the &system"));
    add(Theme::Choice::Light, "light", tr("&Light"));
    add(Theme::Choice::Dark, "dark", tr("&Dark"));
}

void Commands::showAbout(QWidget *parent)
{
    (new MessageBox(parent, tr("Glovebox %1").arg(productVersion()),
                    tr("Throwaway desktops for computer-use agents: watched live, held to a policy, and logged.\n\n"
                       "Sandboxes keep running when this window is closed.")))
        ->open();
}

} // namespace glovebox
