#include "MainWindow.h"

#include "DemoRun.h"
#include "Settings.h"
#include "Sidebar.h"
#include "WelcomePage.h"
#include "approval/ApprovalPanel.h"
#include "approval/ApprovalsWindow.h"
#include "approval/MissedRequests.h"
#include "approval/NotifierBanner.h"
#include "base/Json.h"
#include "checkpoints/KeptDisksDialog.h"
#include "control/ControlBar.h"
#include "control/HaltBanner.h"
#include "devices/DevicesDialog.h"
#include "engine/EngineStatus.h"
#include "engine/Subscription.h"
#include "evaluation/EvaluationWindow.h"
#include "firstrun/ConnectDialog.h"
#include "hosts/HostSessions.h"
#include "hosts/HostsBanner.h"
#include "hosts/HostsDialog.h"
#include "network/AlarmBanner.h"
#include "policy/PolicyWindow.h"
#include "replay/SessionFiles.h"
#include "sandboxes/NewSandboxDialog.h"
#include "sandboxes/SandboxList.h"
#include "sandboxes/SandboxPage.h"
#include "sessions/SessionDrop.h"
#include "sessions/SessionsPage.h"
#include "task/TaskBox.h"
#include "templates/TemplateCatalog.h"
#include "templates/TemplatesDialog.h"
#include "wall/Wall.h"
#include "wall/WallPage.h"
#include "widgets/Banner.h"
#include "widgets/CloseGuard.h"
#include "widgets/Parts.h"

#include <QAction>
#include <QApplication>
#include <QMenuBar>
#include <QScreen>
#include <QSettings>
#include <QSplitter>
#include <QStackedWidget>
#include <QStatusBar>

namespace glovebox {

MainWindow::MainWindow(const Surroundings &surroundings, Theme &theme)
    : m_surroundings(surroundings),
      m_engine(surroundings.engine),
      m_commands(*this, theme, surroundings.settings),
      m_actions(surroundings, m_commands, this),
      m_attention(*this, m_commands.halt),
      m_tasks(surroundings.program),
      m_taskBox(new TaskBox(surroundings)),
      m_list(new SandboxList(m_sandboxes)),
      m_sidebar(new Sidebar(m_commands, m_list)),
      m_pages(new QStackedWidget),
      m_wall(new Wall(m_engine, m_sandboxes, 200)),
      m_missed(new MissedRequests(surroundings.settings)),
      m_wallPage(new WallPage(m_wall, m_missed, m_commands)),
      m_sessions(new SessionsPage(surroundings, m_sandboxes)),
      m_approvals(new ApprovalPanel(m_engine, Powers::All)),
      m_notice(new Banner("notice", Banner::Shape::Strip)),
      m_alarm(new AlarmBanner(m_engine)),
      m_halt(new HaltBanner(m_engine, m_commands.halt))
{
    setObjectName("mainWindow");
    setWindowTitle(tr("Glovebox"));
    layOut();
    connectCommands();
    connectApprovals();
    connectPages();
    new SessionDrop(this, surroundings);
    new CloseGuard(this, [this] { return lossesOnClosing(); });
    if (!restoreGeometry(surroundings.settings.value("layout/window").toByteArray()))
        resize(QSize(1440, 900).boundedTo(screen()->availableSize()));
    setWindowState(windowState() & ~Qt::WindowFullScreen);

    connect(m_list->selectionModel(), &QItemSelectionModel::selectionChanged, this, &MainWindow::showSelected);
    connect(m_list, &QListView::clicked, this, [this] { m_approvals->turnToSandbox(selectedId()); });
    connect(&m_sandboxes, &SandboxModel::dataChanged, this, &MainWindow::showSelected);
    connect(m_halt, &HaltBanner::failed, this, &MainWindow::complain);
    connect(m_alarm, &AlarmBanner::detailsWanted, this, [this](const QString &id) {
        select(id);
        if (m_page && selectedId() == id)
            m_page->showAlarm();
    });
    connect(&m_engine, &EngineLink::stateChanged, &m_sandboxes, [this] {
        if (!m_engine.isConnected())
            m_sandboxes.endAll();
    });
    const auto onListing = [this](const Message &update, bool isFirst) { takeListing(update.json, isFirst); };
    new Subscription(m_engine, "sandbox.watch", {}, onListing, this);
    watchRememberedHosts(m_engine, surroundings.settings);
    showSelected();
    dress();
    m_list->setFocus();
}

MainWindow::~MainWindow()
{
    m_pages->disconnect(this);
    // The views go before the model and the commands that they use.
    delete takeCentralWidget();
}

void MainWindow::layOut()
{
    m_pages->addWidget(new WelcomePage(m_surroundings, m_commands, m_taskBox));
    m_pages->addWidget(m_wallPage);
    m_pages->addWidget(m_sessions);
    m_list->setContextMenuPolicy(Qt::ActionsContextMenu);
    m_list->addActions({m_commands.takeOver, m_commands.pause, m_commands.replay, m_commands.copyId,
                        m_commands.checkpoint, m_commands.fork, m_commands.destroy});

    auto *engineBanner = new Banner("engineBanner", Banner::Shape::Strip);
    m_notice->addCloseButton();
    QWidget *middle = panel({}, column({engineBanner,
                                        new HostsBanner(m_engine, m_commands.hosts),
                                        new NotifierBanner(m_engine),
                                        m_halt,
                                        m_alarm,
                                        {m_pages, 1},
                                        m_notice},
                                       0));
    middle->setMinimumWidth(430);
    QSplitter *split = splitter("windowSplitter", Qt::Horizontal, {m_sidebar, middle, m_approvals}, 1);
    split->setSizes({240, 820, 380});
    remember(split, m_surroundings.settings);
    setCentralWidget(split);
    setMinimumSize(920, 560);
    statusBar()->setSizeGripEnabled(false);
    statusBar()->addPermanentWidget(new EngineStatus(m_engine, engineBanner), 1);
}

void MainWindow::connectCommands()
{
    connect(m_commands.newSandbox, &QAction::triggered, this, [this] { openNewDialog(); });
    connect(m_commands.newTask, &QAction::triggered, this, [this] {
        showPage(m_pages->widget(0));
        m_taskBox->setFocus();
    });
    connect(m_taskBox, &TaskBox::ordered, this, &MainWindow::startTask);
    connect(m_commands.templates, &QAction::triggered, this, &MainWindow::openTemplates);
    connect(m_commands.editPolicy, &QAction::triggered, this, [this] { (new PolicyWindow(m_surroundings))->show(); });
    connect(m_commands.runDemo, &QAction::triggered, this, &MainWindow::startDemo);
    connect(m_commands.takeOver, &QAction::triggered, this, [this] { m_page->control().takeOver(); });
    connect(m_commands.pause, &QAction::triggered, this, [this] { m_page->control().togglePause(); });
    connect(m_commands.nextSandbox, &QAction::triggered, this, [this] { selectNeighbour(1); });
    connect(m_commands.previousSandbox, &QAction::triggered, this, [this] { selectNeighbour(-1); });
    connect(m_commands.goToRequest, &QAction::triggered, m_approvals, &ApprovalPanel::focusCard);
    connect(m_commands.welcome, &QAction::triggered, this, [this] { showPage(m_pages->widget(0)); });
    connect(m_commands.connectAgent, &QAction::triggered, this,
            [this] { (new ConnectDialog(m_surroundings, this))->open(); });
    connect(m_commands.approvalsWindow, &QAction::triggered, this, &MainWindow::approvalsWindowWanted);
    connect(m_commands.openSession, &QAction::triggered, this, [this] {
        SessionFiles::choose(this, {}, [this](const QString &path) { openSessions(m_surroundings, {path}); });
    });
    connect(m_commands.openEvaluation, &QAction::triggered, this,
            [this] { EvaluationWindow::choose(this, m_surroundings); });
    connect(m_commands.keptDisks, &QAction::triggered, this, [this] {
        m_engine.start();
        (new KeptDisksDialog(m_engine, this))->open();
    });
    connect(m_commands.devices, &QAction::triggered, this, [this] {
        m_engine.start();
        (new DevicesDialog(m_engine, this))->open();
    });
    connect(m_commands.hosts, &QAction::triggered, this,
            [this] { (new HostsDialog(m_engine, m_surroundings.settings, this))->open(); });
    connect(&m_actions, &SandboxActions::reported, m_notice, &Banner::tell);
    connect(&m_actions, &SandboxActions::removed, this, &MainWindow::dismiss);
    connect(&m_actions.checkpoints(), &CheckpointActions::forked, this, &MainWindow::showCreated);
}

void MainWindow::connectPages()
{
    connect(m_commands.wall, &QAction::triggered, this, [this] {
        showPage(m_wallPage);
        m_wallPage->setFocus(Qt::ShortcutFocusReason);
    });
    connect(m_wall, &Wall::chosen, this, [this](const QString &id) {
        select(id);
        m_approvals->turnToSandbox(id);
    });
    connect(m_commands.sessions, &QAction::triggered, this, [this] {
        m_sessions->refresh();
        showPage(m_sessions);
        m_sessions->focusSearch();
    });
    connect(&m_sandboxes, &SandboxModel::rowsInserted, m_sessions, &SessionsPage::refresh);
    connect(&m_sandboxes, &SandboxModel::rowsRemoved, m_sessions, &SessionsPage::refresh);

    for (QAction *toggle : {m_commands.fullScreen, m_commands.leaveFullScreen})
        connect(toggle, &QAction::triggered, this, [this] { setWindowState(windowState() ^ Qt::WindowFullScreen); });
    connect(m_commands.sidebar, &QAction::toggled, this, &MainWindow::dress);
    connect(m_pages, &QStackedWidget::currentChanged, this, &MainWindow::dress);
}

void MainWindow::connectApprovals()
{
    m_commands.goToRequest->setEnabled(false);
    connect(m_approvals, &ApprovalPanel::queueChanged, this, [this](const QJsonArray &queue) {
        m_commands.goToRequest->setEnabled(!queue.isEmpty());
        setWindowTitle(queue.isEmpty() ? tr("Glovebox") : tr("(%1) Approval needed – Glovebox").arg(queue.size()));
        m_attention.setQueue(queue);
        m_wall->setRequests(queue);
    });
    connect(m_approvals, &ApprovalPanel::closedChanged, m_missed, &MissedRequests::take);
    connect(m_approvals, &ApprovalPanel::sandboxWanted, this, &MainWindow::select);
    connect(m_approvals, &ApprovalPanel::takeOverChosen, this, [this](const QString &id) {
        select(id);
        if (m_page && selectedId() == id)
            m_page->control().expectTakeOver();
    });
    connect(m_approvals, &ApprovalPanel::momentWanted, this, [this](const QString &id, qint64 event) {
        whenDone(replaySandbox(m_surroundings, id, event), this, [this](const Result<> &opened) {
            if (!opened)
                m_notice->say(opened.error().message, Tone::Danger);
        });
    });
    connect(m_approvals, &ApprovalPanel::expired, this, [this](const QString &headline) {
        m_notice->say(tr("Nobody answered in time, so this was refused: %1").arg(headline), Tone::Warning);
    });
}

void MainWindow::complain(const QString &message)
{
    m_notice->say(message, Tone::Danger);
}

void MainWindow::showPage(QWidget *page)
{
    m_pages->setCurrentWidget(page);
    m_list->selectionModel()->clear();
    dress();
}

// In full screen, a sandbox and the wall have the window to themselves, but for banners and requests.
void MainWindow::dress()
{
    const QWidget *page = m_pages->currentWidget();
    const bool isBare = isFullScreen() && (page == m_page || page == m_wallPage);
    menuBar()->setHidden(isBare);
    statusBar()->setHidden(isBare);
    const bool hasSidebar = !isBare && m_commands.sidebar->isChecked();
    if (!hasSidebar && m_sidebar->isAncestorOf(focusWidget()))
        m_pages->setFocus();
    m_sidebar->setVisible(hasSidebar);
    m_sidebar->markPage(page == m_wallPage, page == m_sessions);
    m_commands.showFullScreen(isFullScreen());
    m_commands.leaveFullScreen->setEnabled(isBare);
    if (m_page)
        m_page->setScreenOnly(isBare);
}

QStringList MainWindow::lossesOnClosing() const
{
    QStringList losses = TemplateCatalog::of(m_engine).lossesOnClosing() + m_tasks.lossesOnClosing();
    for (int row = 0; row < m_sandboxes.rowCount(); ++row) {
        if (m_sandboxes.at(row).isTakenOver()) {
            losses += tr("You have the controls of sandbox %1. Its agent waits until you hand them back.")
                          .arg(visibleText(m_sandboxes.at(row).id()));
        }
    }
    const auto takesRequests = [](QWidget *other) {
        return qobject_cast<ApprovalsWindow *>(other) && other->isVisible();
    };
    if (m_approvals->waiting() > 0 && std::ranges::none_of(QApplication::topLevelWidgets(), takesRequests))
        losses += tr("Requests that wait for you: %1. With no answer, they are refused.").arg(m_approvals->waiting());
    return losses;
}

void MainWindow::changeEvent(QEvent *event)
{
    if (event->type() == QEvent::WindowStateChange)
        dress();
    QMainWindow::changeEvent(event);
}

void MainWindow::closeEvent(QCloseEvent *event)
{
    m_surroundings.settings.setValue("layout/window", saveGeometry());
    QMainWindow::closeEvent(event);
}

void MainWindow::takeListing(const QJsonObject &listing, bool isFirst)
{
    const int known = m_sandboxes.rowCount();
    m_halt->setHalted(listing["halted"].toBool(), toStringList(listing["halted_on"]));
    m_sandboxes.update(listing);
    if (m_sandboxes.rowOf(m_wantedId) >= 0) {
        select(m_wantedId);
    } else if (isFirst && !m_wantedId.isEmpty()) {
        m_notice->say(tr("There is no sandbox %1.").arg(inQuotes(std::exchange(m_wantedId, {}))), Tone::Warning);
    }
    const bool isWatching = m_page ? !m_page->sandbox().hasEnded() : m_pages->currentIndex() != 0;
    const int added = m_sandboxes.rowCount() - known;
    const bool wasWanted = added > 0 && std::exchange(m_wantsNextNew, false);
    if (wasWanted || (added == 1 && !isWatching))
        select(m_sandboxes.at(m_sandboxes.rowCount() - 1).id());
    else if (added > 1 && !isWatching)
        showPage(m_wallPage);
    m_sandboxes.tidy(selectedId());
    m_alarm->watch(m_sandboxes);
}

void MainWindow::select(const QString &id)
{
    const int row = m_sandboxes.rowOf(id);
    m_wantedId = row < 0 ? id : QString();
    if (row >= 0)
        m_list->selectionModel()->setCurrentIndex(m_sandboxes.index(row), QItemSelectionModel::ClearAndSelect);
}

void MainWindow::selectNeighbour(int step)
{
    const int count = m_sandboxes.rowCount();
    if (count == 0)
        return;
    select(m_sandboxes.at((m_sandboxes.rowOf(selectedId()) + step + count) % count).id());
    m_approvals->turnToSandbox(selectedId());
}

QString MainWindow::selectedId() const
{
    return m_page ? m_page->sandbox().id() : QString();
}

void MainWindow::showSelected()
{
    const int row = m_list->selectionModel()->selectedRows().value(0).row();
    const SandboxInfo sandbox = row < 0 ? SandboxInfo() : m_sandboxes.at(row);
    m_actions.setSandbox(sandbox);
    if (m_page && sandbox.id() == selectedId()) {
        m_page->setSandbox(sandbox);
        return;
    }
    // Qt would pass the focus to the new page's buttons, where a stray key could paste the clipboard into the guest.
    if (row >= 0 && m_pages->isAncestorOf(focusWidget()))
        (m_list->isVisible() ? static_cast<QWidget *>(m_list) : m_pages)->setFocus();
    SandboxPage *before = std::exchange(m_page, nullptr);
    if (row >= 0)
        openPage(sandbox);
    else if (before && m_pages->currentWidget() == before)
        m_pages->setCurrentWidget(m_sandboxes.rowCount() > 1 ? m_wallPage : m_pages->widget(0));
    if (before) {
        m_pages->removeWidget(before);
        before->setParent(nullptr);
        before->deleteLater();
    }
}

void MainWindow::openPage(const SandboxInfo &sandbox)
{
    const QString id = sandbox.id();
    m_page = new SandboxPage(m_surroundings, sandbox, m_commands, m_actions.checkpoints(), m_tasks);
    connect(&m_page->control(), &ControlBar::failed, this, &MainWindow::complain);
    connect(m_page, &SandboxPage::dismissed, this, [this, id] { dismiss(id); });
    connect(m_page, &SandboxPage::filesDropped, this,
            [this, id](const QStringList &paths) { m_actions.transfers().sendFiles(id, paths); });
    connect(m_page, &SandboxPage::saveWanted, this,
            [this, id](const std::optional<QString> &path) { m_actions.transfers().saveDownloads(id, path); });
    m_pages->setCurrentIndex(m_pages->addWidget(m_page));
}

void MainWindow::dismiss(const QString &id)
{
    const bool wasShown = id == selectedId();
    if (wasShown)
        m_list->selectionModel()->clear();
    m_sandboxes.remove(id);
    m_tasks.forget(id);
    if (wasShown && m_sandboxes.rowCount() == 1)
        select(m_sandboxes.at(0).id());
}

void MainWindow::openTemplates()
{
    m_engine.start();
    auto *dialog = new TemplatesDialog(m_surroundings, this);
    connect(dialog, &TemplatesDialog::sandboxWanted, this, &MainWindow::openNewDialog);
    dialog->open();
}

void MainWindow::openNewDialog(const QString &templateName)
{
    m_engine.start();
    auto *dialog = new NewSandboxDialog(m_surroundings, this);
    if (!templateName.isEmpty())
        dialog->chooseTemplate(templateName);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &NewSandboxDialog::created, this, &MainWindow::showCreated);
    dialog->open();
}

void MainWindow::showCreated(const QJsonObject &sandbox)
{
    m_sandboxes.add(sandbox);
    select(sandbox["id"].toString());
    if (const QStringList warnings = toStringList(sandbox["warnings"]); !warnings.isEmpty())
        m_notice->say(warnings.join('\n'), Tone::Warning);
}

void MainWindow::startTask(const TaskOrder &order)
{
    m_engine.start();
    const QJsonObject params{{"task", order.text}, {"start", "background"}};
    m_engine.call("sandbox.create", params, this, [this, order](const Result<Message> &sandbox) {
        m_taskBox->conclude(sandbox.map([](const Message &) {}));
        if (!sandbox)
            return;
        m_tasks.start(sandbox->json["id"].toString(), order);
        showCreated(sandbox->json);
    });
}

void MainWindow::startDemo()
{
    m_commands.runDemo->setEnabled(false);
    m_wantsNextNew = true;
    m_notice->hide();
    whenDone(runDemo(m_surroundings.program), this, [this](const Result<> &ran) {
        m_commands.runDemo->setEnabled(true);
        m_wantsNextNew = false;
        if (!ran)
            m_notice->say(tr("The demo stopped. %1").arg(ran.error().message), Tone::Danger);
    });
}

} // namespace glovebox
