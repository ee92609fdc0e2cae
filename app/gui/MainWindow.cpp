#include "MainWindow.h"

#include "DemoRun.h"
#include "Settings.h"
#include "WelcomePage.h"
#include "approval/ApprovalPanel.h"
#include "base/Json.h"
#include "engine/EngineStatus.h"
#include "engine/Subscription.h"
#include "network/AlarmBanner.h"
#include "sandboxes/NewSandboxDialog.h"
#include "sandboxes/SandboxList.h"
#include "sandboxes/SandboxPage.h"
#include "widgets/Banner.h"
#include "widgets/Label.h"
#include "widgets/MessageBox.h"
#include "widgets/Parts.h"

#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QScreen>
#include <QSettings>
#include <QSplitter>
#include <QStackedWidget>
#include <QStatusBar>
#include <QToolButton>

namespace glovebox {

MainWindow::MainWindow(const Surroundings &surroundings, Theme &theme)
    : m_surroundings(surroundings),
      m_engine(surroundings.engine),
      m_commands(*this, theme, surroundings.settings),
      m_transfers(surroundings, this),
      m_list(new SandboxList(m_sandboxes)),
      m_pages(new QStackedWidget),
      m_approvals(new ApprovalPanel(m_engine)),
      m_notice(new Banner("notice", Banner::Shape::Strip)),
      m_alarm(new AlarmBanner(m_engine))
{
    setObjectName("mainWindow");
    layOut();
    connectCommands();
    if (!restoreGeometry(surroundings.settings.value("layout/window").toByteArray()))
        resize(QSize(1440, 900).boundedTo(screen()->availableSize()));

    connect(m_list->selectionModel(), &QItemSelectionModel::selectionChanged, this, &MainWindow::showSelected);
    connect(m_list, &QListView::clicked, this, [this] { m_approvals->turnToSandbox(selectedId()); });
    connect(&m_sandboxes, &SandboxModel::dataChanged, this, &MainWindow::showSelected);
    connect(m_approvals, &ApprovalPanel::countChanged, this, &MainWindow::showApprovalCount);
    connect(m_approvals, &ApprovalPanel::sandboxWanted, this, &MainWindow::select);
    connect(&m_transfers, &Transfers::reported, m_notice, &Banner::say);
    connect(m_alarm, &AlarmBanner::detailsWanted, this, [this](const QString &id) {
        select(id);
        if (selectedId() == id)
            m_page->showAlarm();
    });
    connect(&m_engine, &EngineLink::stateChanged, &m_sandboxes, [this] {
        if (!m_engine.isConnected())
            m_sandboxes.endAll();
    });
    const auto onListing = [this](const Message &update, bool isFirst) { takeListing(update.json, isFirst); };
    new Subscription(m_engine, "sandbox.watch", {}, onListing, this);
    showSelected();
    showApprovalCount(0, 0);
    m_list->setFocus();
}

MainWindow::~MainWindow()
{
    // The views go before the model and the commands that they use.
    delete takeCentralWidget();
}

void MainWindow::layOut()
{
    auto *heading = new Label(tr("Sandboxes"), TextStyle::Strong);
    QWidget *sidebar =
        panel("sidebar",
              column({row({{heading, 1}, toolButton(m_commands.newSandbox)}, 8, {19, 10, 10, 4}), {m_list, 1}}, 0));
    sidebar->setMinimumWidth(170);
    m_pages->addWidget(new WelcomePage(m_commands.newSandbox, m_commands.runDemo));

    auto *engineBanner = new Banner("engineBanner", Banner::Shape::Strip);
    m_notice->addCloseButton();
    QWidget *middle = panel({}, column({engineBanner, m_alarm, {m_pages, 1}, m_notice}, 0));
    middle->setMinimumWidth(430);
    QSplitter *split = splitter("windowSplitter", Qt::Horizontal, {sidebar, middle, m_approvals}, 1);
    split->setSizes({240, 820, 380});
    remember(split, m_surroundings.settings);
    setCentralWidget(split);
    setMinimumSize(920, 560);
    statusBar()->setSizeGripEnabled(false);
    statusBar()->addPermanentWidget(new EngineStatus(m_engine, engineBanner), 1);
}

void MainWindow::connectCommands()
{
    connect(m_commands.newSandbox, &QAction::triggered, this, &MainWindow::openNewDialog);
    connect(m_commands.runDemo, &QAction::triggered, this, &MainWindow::startDemo);
    connect(m_commands.destroy, &QAction::triggered, this, &MainWindow::confirmDestroy);
    connect(m_commands.copyId, &QAction::triggered, this, [this] { QApplication::clipboard()->setText(selectedId()); });
    connect(m_commands.sendClipboard, &QAction::triggered, this, [this] { m_transfers.sendClipboard(selectedId()); });
    connect(m_commands.fetchClipboard, &QAction::triggered, this, [this] { m_transfers.fetchClipboard(selectedId()); });
    connect(m_commands.sendFiles, &QAction::triggered, this, [this] { m_transfers.chooseAndSendFiles(selectedId()); });
    connect(m_commands.nextSandbox, &QAction::triggered, this, [this] { selectNeighbour(1); });
    connect(m_commands.previousSandbox, &QAction::triggered, this, [this] { selectNeighbour(-1); });
    connect(m_commands.goToRequest, &QAction::triggered, m_approvals, &ApprovalPanel::focusCard);
    connect(m_commands.connectAgent, &QAction::triggered, m_list, &QListView::clearSelection);
}

void MainWindow::closeEvent(QCloseEvent *event)
{
    m_surroundings.settings.setValue("layout/window", saveGeometry());
    QMainWindow::closeEvent(event);
}

void MainWindow::takeListing(const QJsonObject &listing, bool isFirst)
{
    const int known = m_sandboxes.rowCount();
    m_sandboxes.update(listing);
    if (m_sandboxes.rowOf(m_wantedId) >= 0) {
        select(m_wantedId);
    } else if (isFirst && !m_wantedId.isEmpty()) {
        m_notice->say(tr("There is no sandbox %1.").arg(inQuotes(std::exchange(m_wantedId, {}))), Tone::Warning);
    }
    const bool isWatching = m_page && !m_page->sandbox().hasEnded();
    if (m_sandboxes.rowCount() > known && (std::exchange(m_wantsNextNew, false) || !isWatching))
        select(m_sandboxes.at(m_sandboxes.rowCount() - 1).id());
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
    m_commands.copyId->setEnabled(row >= 0);
    m_commands.destroy->setEnabled(sandbox.isStarting() || sandbox.isRunning());
    for (QAction *transfer : {m_commands.sendClipboard, m_commands.fetchClipboard, m_commands.sendFiles})
        transfer->setEnabled(sandbox.isRunning());
    if (m_page && sandbox.id() == selectedId()) {
        m_page->setSandbox(sandbox);
        return;
    }
    if (m_page) {
        m_pages->removeWidget(m_page);
        m_page->setParent(nullptr);
        std::exchange(m_page, nullptr)->deleteLater();
    }
    if (row >= 0)
        openPage(sandbox);
}

void MainWindow::openPage(const SandboxInfo &sandbox)
{
    const QString id = sandbox.id();
    m_page = new SandboxPage(
        m_surroundings, sandbox,
        {m_commands.sendClipboard, m_commands.fetchClipboard, m_commands.sendFiles, m_commands.destroy});
    connect(m_page, &SandboxPage::dismissed, this, [this, id] { dismiss(id); });
    connect(m_page, &SandboxPage::filesDropped, this,
            [this, id](const QStringList &paths) { m_transfers.sendFiles(id, paths); });
    connect(m_page, &SandboxPage::saveWanted, this,
            [this, id](const std::optional<QString> &path) { m_transfers.saveDownloads(id, path); });
    m_pages->setCurrentIndex(m_pages->addWidget(m_page));
}

void MainWindow::dismiss(const QString &id)
{
    if (id == selectedId())
        m_list->selectionModel()->clear();
    m_sandboxes.remove(id);
    if (!m_page && m_sandboxes.rowCount() > 0)
        select(m_sandboxes.at(m_sandboxes.rowCount() - 1).id());
}

void MainWindow::showApprovalCount(int count, int before)
{
    setWindowTitle(count == 0 ? tr("Glovebox") : tr("(%1) Approval needed – Glovebox").arg(count));
    m_commands.goToRequest->setEnabled(count > 0);
    if (count > before)
        QApplication::alert(this);
}

void MainWindow::openNewDialog()
{
    m_engine.start();
    auto *dialog = new NewSandboxDialog(m_engine, this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &NewSandboxDialog::created, this, [this](const QJsonObject &sandbox) {
        m_sandboxes.add(sandbox);
        select(sandbox["id"].toString());
        if (const QStringList warnings = toStringList(sandbox["warnings"]); !warnings.isEmpty())
            m_notice->say(warnings.join('\n'), Tone::Warning);
    });
    dialog->open();
}

void MainWindow::confirmDestroy()
{
    const QString id = selectedId();
    const bool collects = m_page->sandbox().collectsDownloads();
    auto *question = new MessageBox(this, tr("Destroy sandbox %1?").arg(visibleText(id)),
                                    m_page->sandbox().title() + "\n\n" +
                                        tr("Its VM and every file in it are deleted. Its log is kept.") +
                                        (collects ? ' ' + tr("Its downloads are collected first.") : QString()),
                                    tr("Destroy"));
    connect(question, &QDialog::accepted, this, [this, id, collects] {
        m_engine.call("sandbox.remove", {{"id", id}}, this, [this, id, collects](const Result<Message> &removed) {
            if (!removed) {
                m_notice->say(removed.error().message, Tone::Danger);
                return;
            }
            dismiss(id);
            if (collects)
                m_notice->say(removed->json["message"].toString(), Tone::Muted);
        });
    });
    question->open();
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
