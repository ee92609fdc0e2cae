#include "Commands.h"

#include "base/Version.h"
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

QAction *addCommand(QMenu *menu, const QString &objectName, const QString &text, const QKeySequence &keys = {},
                    const QString &iconName = {})
{
    QAction *action = menu->addAction(text);
    action->setObjectName(objectName);
    action->setShortcut(keys);
    if (!iconName.isEmpty())
        action->setIcon(icon(iconName));
    action->setIconVisibleInMenu(false);
    return action;
}

} // namespace

Commands::Commands(QMainWindow &window, Theme &theme, QSettings &settings)
{
    QMenu *file = window.menuBar()->addMenu(tr("&File"));
    newSandbox = addCommand(file, "newSandbox", tr("&New sandbox…"), QKeySequence::New, "add");
    runDemo = addCommand(file, "runDemo", tr("Run the &demo"));
    file->addSeparator();
    QAction *close = addCommand(file, "closeWindow", tr("&Close window"), tr("Ctrl+Q"));
    connect(close, &QAction::triggered, &window, &QWidget::close);

    QMenu *sandbox = window.menuBar()->addMenu(tr("&Sandbox"));
    copyId = addCommand(sandbox, "copyId", tr("Copy &id"), tr("Ctrl+I"));
    sandbox->addSeparator();
    sendClipboard = addCommand(sandbox, "sendClipboard", tr("&Paste your clipboard to the guest"), tr("Ctrl+Shift+V"),
                               "clipboard-in");
    fetchClipboard =
        addCommand(sandbox, "fetchClipboard", tr("&Copy the guest's clipboard"), tr("Ctrl+Shift+C"), "clipboard-out");
    sendFiles = addCommand(sandbox, "sendFiles", tr("Send &files…"), QKeySequence::Open, "file-in");
    sandbox->addSeparator();
    destroy = addCommand(sandbox, "destroy", tr("&Destroy…"), tr("Ctrl+D"), "destroy");

    destroy->setToolTip(tr("Destroy the sandbox"));

    QMenu *view = window.menuBar()->addMenu(tr("&View"));
    goToRequest = addCommand(view, "goToRequest", tr("Go to the &request"), tr("Ctrl+R"));
    nextSandbox = addCommand(view, "nextSandbox", tr("&Next sandbox"), tr("Ctrl+PgDown"));
    previousSandbox = addCommand(view, "previousSandbox", tr("&Previous sandbox"), tr("Ctrl+PgUp"));
    view->addSeparator();
    addThemes(view->addMenu(tr("&Theme")), theme, settings);

    QMenu *help = window.menuBar()->addMenu(tr("&Help"));
    connectAgent = addCommand(help, "connectAgent", tr("&Connect an agent"), QKeySequence::HelpContents);
    connect(addCommand(help, "about", tr("&About Glovebox")), &QAction::triggered, this,
            [&window] { showAbout(&window); });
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
        if (settings.value("theme", "system") == name) {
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
