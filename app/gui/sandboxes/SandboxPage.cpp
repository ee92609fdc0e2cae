#include "sandboxes/SandboxPage.h"

#include "Settings.h"
#include "activity/ActionsPanel.h"
#include "engine/Subscription.h"
#include "network/NetworkPanel.h"
#include "screen/ScreenView.h"
#include "transfers/DownloadsPanel.h"
#include "widgets/Banner.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"

#include <QDropEvent>
#include <QMimeData>
#include <QProgressBar>
#include <QSplitter>
#include <QStackedWidget>
#include <QTabWidget>
#include <QToolButton>

namespace glovebox {

namespace {

/// Empty unless all that is dragged are files of this machine.
QStringList localPaths(const QMimeData &dragged)
{
    QStringList paths;
    for (const QUrl &url : dragged.urls()) {
        if (!url.isLocalFile())
            return {};
        paths += url.toLocalFile();
    }
    return paths;
}

} // namespace

SandboxPage::SandboxPage(const Surroundings &surroundings, const SandboxInfo &sandbox, const QList<QAction *> &tools)
    : m_engine(surroundings.engine),
      m_title(named(new Label({}, TextStyle::Title), "sandboxTitle")->singleLine()),
      m_particulars((new Label({}, TextStyle::Small, Tone::Muted))->singleLine()),
      m_ending(new Banner("ending", Banner::Shape::Strip)),
      m_stage(new QStackedWidget),
      m_waiting(new Label({}, TextStyle::Title)),
      m_step(named(new Label({}, TextStyle::Body, Tone::Muted), "step")),
      m_progress(named(new QProgressBar, "progress", tr("Start-up progress"))),
      m_screen(new ScreenView),
      m_actions(new ActionsPanel(surroundings.program, sandbox.id())),
      m_network(new NetworkPanel(m_engine, sandbox.id())),
      m_downloads(new DownloadsPanel(m_engine, sandbox.id())),
      m_tabs(named(new QTabWidget, "activityTabs", tr("Activity")))
{
    setObjectName("sandboxPage");
    setAcceptDrops(true);
    QPushButton *dismiss = pushButton("dismissButton", tr("Dismiss"));
    connect(dismiss, &QPushButton::clicked, this, &SandboxPage::dismissed);
    m_ending->addButton(dismiss);

    connect(m_actions, &ActionsPanel::performed, m_screen, &ScreenView::flash);
    connect(m_actions, &ActionsPanel::selected, m_screen, &ScreenView::pin);

    QSplitter *split = splitter("pageSplitter", Qt::Vertical, {makeStage(), makeActivity()}, 0);
    split->setStretchFactor(0, 2);
    split->setStretchFactor(1, 1);
    split->setSizes({530, 250});
    remember(split, surroundings.settings);
    setLayout(column({makeHeader(tools), m_ending, {split, 1}}, 0));
    setSandbox(sandbox);
}

QWidget *SandboxPage::makeHeader(const QList<QAction *> &tools)
{
    QBoxLayout *header = row({{column({m_title, m_particulars}, 3), 1}}, 4, {16, 10, 12, 11});
    for (QAction *tool : tools)
        header->addWidget(toolButton(tool));
    return panel("sandboxHeader", header);
}

QWidget *SandboxPage::makeStage()
{
    m_waiting->setAlignment(Qt::AlignCenter);
    m_step->setAlignment(Qt::AlignCenter);
    m_progress->setTextVisible(false);
    m_progress->setFixedWidth(220);
    m_stage->addWidget(
        panel({}, column({Part::spring(), m_waiting, row({m_progress}), m_step, Part::spring()}, 12, {24, 8, 24, 8})));
    m_stage->addWidget(m_screen);
    return m_stage;
}

QWidget *SandboxPage::makeActivity()
{
    m_tabs->addTab(m_actions, tr("Actions"));
    const int networkTab = m_tabs->addTab(m_network, tr("Network"));
    m_tabs->addTab(m_downloads, tr("Downloads"));
    m_tabs->setMinimumHeight(190);
    connect(m_network, &NetworkPanel::blockedCountChanged, this, [this, networkTab](int hosts) {
        m_tabs->setTabText(networkTab, hosts == 0 ? tr("Network") : tr("Network (%1 blocked)").arg(hosts));
    });
    connect(m_network, &NetworkPanel::alarmSelected, this, [this] { m_tabs->setCurrentWidget(m_network); });
    connect(m_downloads, &DownloadsPanel::saveWanted, this, &SandboxPage::saveWanted);
    return panel("activity", column({m_tabs}));
}

void SandboxPage::showAlarm()
{
    // An alarm that no host accounts for is a transfer's, which is among the actions.
    m_tabs->setCurrentWidget(m_actions);
    m_network->selectAlarm();
}

void SandboxPage::dragEnterEvent(QDragEnterEvent *event)
{
    if (!m_sandbox.isRunning() || localPaths(*event->mimeData()).isEmpty())
        return;
    // Never a move, after which a file manager would delete the original.
    event->setDropAction(Qt::CopyAction);
    event->accept();
    m_screen->setHint(tr("Drop to copy into the guest's Downloads folder"));
}

void SandboxPage::dragLeaveEvent(QDragLeaveEvent *)
{
    m_screen->setHint({});
}

void SandboxPage::dropEvent(QDropEvent *event)
{
    m_screen->setHint({});
    event->setDropAction(Qt::CopyAction);
    event->accept();
    Q_EMIT filesDropped(localPaths(*event->mimeData()));
}

void SandboxPage::setSandbox(const SandboxInfo &sandbox)
{
    m_sandbox = sandbox;
    m_title->setText(sandbox.title());
    m_particulars->setText(sandbox.particulars());
    if (sandbox.hasEnded())
        m_ending->say(sandbox.whyEnded(), sandbox.tone());
    else
        m_ending->hide();
    m_downloads->setRunning(sandbox.isRunning());
    watch();
    showStage();
}

void SandboxPage::watch()
{
    if (!m_sandbox.isRunning() || std::exchange(m_isWatching, true))
        return;
    const QJsonObject params{{"id", m_sandbox.id()}};
    const auto showFrame = [this](const Message &update, bool) {
        m_screen->apply(update);
        showStage();
    };
    const auto showEvents = [this](const Message &update, bool isFirst) {
        m_actions->addEvents(update.json["events"].toArray(), isFirst);
    };
    const auto showTraffic = [this](const Message &update, bool) { m_network->setTraffic(update.json); };
    new Subscription(m_engine, "screen.watch", params, showFrame, this);
    new Subscription(m_engine, "network.watch", params, showTraffic, this);
    new Subscription(m_engine, "events.watch", params, showEvents, this);
}

void SandboxPage::showStage()
{
    m_screen->setStale(m_sandbox.hasEnded());
    m_stage->setCurrentIndex(m_screen->frame().isNull() ? 0 : 1);
    if (!m_screen->frame().isNull())
        return;

    constexpr int steps = 1000;
    const bool starting = m_sandbox.isStarting();
    m_waiting->setText(starting ? tr("Starting the sandbox") : QString());
    m_step->setText(starting ? m_sandbox.step() : m_sandbox.hasEnded() ? tr("There is no screen to show.") : QString());
    m_progress->setVisible(starting);
    m_progress->setMaximum(m_sandbox.fraction() < 0 ? 0 : steps);
    m_progress->setValue(qRound(m_sandbox.fraction() * steps));
}

} // namespace glovebox
