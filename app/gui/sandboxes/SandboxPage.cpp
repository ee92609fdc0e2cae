#include "sandboxes/SandboxPage.h"

#include "Commands.h"
#include "Settings.h"
#include "activity/ActionsPanel.h"
#include "approval/GrantsPanel.h"
#include "checkpoints/CheckpointsPanel.h"
#include "control/ControlBar.h"
#include "engine/Subscription.h"
#include "network/NetworkPanel.h"
#include "sandboxes/UsageLine.h"
#include "screen/ScreenView.h"
#include "sessions/SessionDrop.h"
#include "task/ConversationPanel.h"
#include "transfers/DownloadsPanel.h"
#include "widgets/Banner.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"
#include "writes/BackgroundWrites.h"
#include "writes/LiveWrites.h"

#include <QDropEvent>
#include <QProgressBar>
#include <QScrollArea>
#include <QSettings>
#include <QSplitter>
#include <QStackedWidget>
#include <QTabWidget>
#include <QToolButton>

namespace glovebox {

SandboxPage::SandboxPage(const Surroundings &surroundings, const SandboxInfo &sandbox, const Commands &commands,
                         CheckpointActions &checkpoints, TaskRuns &tasks)
    : m_engine(surroundings.engine),
      m_title(named(new Label({}, TextStyle::Title), "sandboxTitle")->singleLine()),
      m_particulars((new Label({}, TextStyle::Small, Tone::Muted))->singleLine()),
      m_takeOver(pushButton(commands.takeOver, tr("Take over"))),
      m_ending(new Banner("ending", Banner::Shape::Strip)),
      m_stage(new QStackedWidget),
      m_waiting(new Label({}, TextStyle::Title)),
      m_step(named(new Label({}, TextStyle::Body, Tone::Muted), "step")),
      m_progress(named(new QProgressBar, "progress", tr("Start-up progress"))),
      m_screen(new ScreenView),
      m_control(new ControlBar(m_engine, m_screen)),
      m_actions(new ActionsPanel(surroundings.program, sandbox.id())),
      m_writes(new LiveWrites(surroundings.home, sandbox.id())),
      m_background(new BackgroundWrites(m_engine, sandbox.id())),
      m_network(new NetworkPanel(m_engine, sandbox.id())),
      m_grants(new GrantsPanel(m_engine, sandbox.id())),
      m_downloads(new DownloadsPanel(m_engine, sandbox.id())),
      m_checkpoints(new CheckpointsPanel(checkpoints, commands.checkpoint, sandbox.id())),
      m_conversation(new ConversationPanel(surroundings, tasks, sandbox)),
      m_usage(new UsageLine),
      m_tabs(named(new QTabWidget, "activityTabs", tr("Activity")))
{
    setObjectName("sandboxPage");
    setAcceptDrops(true);
    QPushButton *dismiss = pushButton("dismissButton", tr("Dismiss"));
    connect(dismiss, &QPushButton::clicked, this, &SandboxPage::dismissed);
    m_ending->addButton(pushButton(commands.replay, tr("Replay")));
    m_ending->addButton(dismiss);

    connect(m_actions, &ActionsPanel::performed, m_screen, &ScreenView::flash);
    connect(m_actions, &ActionsPanel::selected, m_screen, &ScreenView::pin);

    QSplitter *split = splitter("pageSplitter", Qt::Vertical, {makeStage(commands), makeActivity()}, 0);
    split->setStretchFactor(0, 2);
    split->setStretchFactor(1, 1);
    split->setSizes({550, 230});
    remember(split, surroundings.settings);
    rememberTab(surroundings.settings);
    QSplitter *sides = splitter("conversationSplitter", Qt::Horizontal, {split, m_conversation}, 0);
    sides->setSizes({600, 300});
    remember(sides, surroundings.settings);
    m_conversation->setVisible(m_conversation->hasRun());
    connect(commands.conversation, &QAction::triggered, this, [this] {
        m_conversation->setVisible(m_conversation->isHidden());
        if (m_conversation->isVisible())
            m_conversation->setFocus();
    });
    setLayout(column({makeHeader(commands), m_ending, m_control, {sides, 1}}, 0));
    setSandbox(sandbox);
}

QWidget *SandboxPage::makeHeader(const Commands &commands)
{
    QBoxLayout *header = row({{column({m_title, m_particulars}, 3), 1}}, 4, {16, 10, 12, 11});
    header->addWidget(m_takeOver);
    header->addSpacing(4);
    header->addWidget(toolButton(commands.pause));
    header->addWidget(toolButton(commands.conversation));
    m_spareTools = panel({}, row({toolButton(commands.sendClipboard), toolButton(commands.fetchClipboard),
                                  toolButton(commands.sendFiles), toolButton(commands.destroy)},
                                 4));
    header->addWidget(m_spareTools);
    QToolButton *more = toolButton("moreButton", "more", tr("Checkpoints, forks and more"));
    more->setIconSize({18, 18});
    more->setPopupMode(QToolButton::InstantPopup);
    more->addActions({commands.checkpoint, commands.fork, commands.reset, commands.keep, commands.saveTemplate,
                      commands.replay, commands.sendClipboard, commands.fetchClipboard, commands.sendFiles,
                      commands.destroy});
    header->addWidget(more);
    return panel("pageHeader", header);
}

QWidget *SandboxPage::makeStage(const Commands &commands)
{
    m_waiting->setAlignment(Qt::AlignCenter);
    m_step->setAlignment(Qt::AlignCenter);
    m_progress->setTextVisible(false);
    m_progress->setFixedWidth(220);
    m_stage->addWidget(
        panel({}, column({Part::spring(), m_waiting, row({m_progress}), m_step, Part::spring()}, 12, {24, 8, 24, 8})));

    auto *area = named(new QScrollArea, "screenArea", tr("The sandbox's screen; the arrow keys scroll it"));
    area->setMinimumSize(m_screen->minimumSize());
    area->setWidget(m_screen);
    area->setWidgetResizable(true);
    m_stage->addWidget(area);
    const auto zoom = [this, area](bool actual) {
        m_screen->setActualSize(actual);
        area->setFocusPolicy(actual ? Qt::StrongFocus : Qt::NoFocus);
    };
    connect(commands.actualSize, &QAction::toggled, this, zoom);
    zoom(commands.actualSize->isChecked());

    QBoxLayout *line = row({{m_usage, 1000}, Part::spring()}, 2, {16, 0, 10, 5});
    for (QAction *tool : {commands.fit, commands.actualSize, commands.fullScreen})
        line->addWidget(toolButton(tool));
    return panel("stage", column({{m_stage, 1}, line}, 0));
}

QWidget *SandboxPage::makeActivity()
{
    m_tabs->addTab(m_actions, tr("Actions"));
    const int writesTab = m_tabs->addTab(m_writes, tr("Writes"));
    connect(m_writes, &LiveWrites::countChanged, this, [this, writesTab](qsizetype sent, bool mayBeMore) {
        m_tabs->setTabText(writesTab,
                           sent == 0 ? tr("Writes") : (mayBeMore ? tr("Writes (%1+)") : tr("Writes (%1)")).arg(sent));
    });
    connect(m_writes, &WritesPanel::stepWanted, this, [this](qint64 seq) {
        m_tabs->setCurrentWidget(m_actions);
        m_actions->select(seq);
    });
    const int networkTab = m_tabs->addTab(m_network, tr("Network"));
    m_tabs->setTabVisible(m_tabs->addTab(m_background, {}), false);
    connect(m_grants, &GrantsPanel::countChanged, this,
            [this, tab = m_tabs->addTab(m_grants, tr("Grants"))](int count) {
                m_tabs->setTabText(tab, count == 0 ? tr("Grants") : tr("Grants (%1)").arg(count));
            });
    m_tabs->addTab(m_downloads, tr("Downloads"));
    m_tabs->addTab(m_checkpoints, tr("Checkpoints"));
    m_tabs->setMinimumHeight(190);
    connect(m_network, &NetworkPanel::blockedCountChanged, this, [this, networkTab](int hosts) {
        m_tabs->setTabText(networkTab, hosts == 0 ? tr("Network") : tr("Network (%1 blocked)").arg(hosts));
    });
    connect(m_network, &NetworkPanel::alarmSelected, this, [this] { m_tabs->setCurrentWidget(m_network); });
    connect(m_downloads, &DownloadsPanel::saveWanted, this, &SandboxPage::saveWanted);
    return panel("activity", column({m_tabs}));
}

void SandboxPage::rememberTab(QSettings &settings)
{
    // The settings hold a place in this list, so a new tab goes at its end.
    const QWidgetList tabs{m_actions, m_network, m_grants, m_downloads, m_checkpoints, m_writes};
    m_tabs->setCurrentWidget(tabs.value(settings.value("layout/activity").toInt(), m_actions));
    connect(m_tabs, &QTabWidget::currentChanged, this, [this, tabs, &settings] {
        settings.setValue("layout/activity", std::max(0, static_cast<int>(tabs.indexOf(m_tabs->currentWidget()))));
    });
}

void SandboxPage::showTraffic(const QJsonObject &traffic)
{
    m_network->setTraffic(traffic);
    const QJsonArray refused = traffic["refused_writes"].toArray();
    m_background->setRefused(refused);
    // The tab appears with the first of them and then stays, and nothing else calls for attention.
    const int tab = m_tabs->indexOf(m_background);
    m_tabs->setTabText(tab, refused.isEmpty() ? tr("Background") : tr("Background (%1)").arg(refused.size()));
    if (!refused.isEmpty())
        m_tabs->setTabVisible(tab, true);
}

void SandboxPage::setScreenOnly(bool screenOnly)
{
    m_tabs->parentWidget()->setHidden(screenOnly);
}

void SandboxPage::showAlarm()
{
    setScreenOnly(false);
    // An alarm that no host accounts for is a transfer's, which is among the actions.
    m_tabs->setCurrentWidget(m_actions);
    m_network->selectAlarm();
}

void SandboxPage::resizeEvent(QResizeEvent *)
{
    m_spareTools->setHidden(width() < 85 * fontMetrics().averageCharWidth());
}

void SandboxPage::dragEnterEvent(QDragEnterEvent *event)
{
    // A session is left to the window, which replays it: a slip must not hand a log to a guest.
    const QStringList paths = localPaths(*event->mimeData());
    if (!m_sandbox.isRunning() || paths.isEmpty() || (paths.size() <= 2 && std::ranges::all_of(paths, isSessionFile)))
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
    m_control->setSandbox(sandbox);
    m_takeOver->setHidden(sandbox.isTakenOver());
    m_checkpoints->setSandbox(sandbox);
    m_conversation->setSandbox(sandbox);
    m_usage->setSandbox(sandbox);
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
        m_writes->addEvents(update.json["events"].toArray(), isFirst);
    };
    const auto onTraffic = [this](const Message &update, bool) { showTraffic(update.json); };
    new Subscription(m_engine, "screen.watch", params, showFrame, this);
    new Subscription(m_engine, "network.watch", params, onTraffic, this);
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
