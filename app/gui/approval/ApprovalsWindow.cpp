#include "approval/ApprovalsWindow.h"

#include "approval/ApprovalPanel.h"
#include "approval/MissedRequests.h"
#include "engine/Subscription.h"
#include "hosts/HostsBanner.h"
#include "look/Icons.h"
#include "wall/Wall.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"

#include <QAction>
#include <QCheckBox>
#include <QScreen>
#include <QSettings>

namespace glovebox {

ApprovalsWindow::ApprovalsWindow(EngineLink &engine, QSettings &settings)
    : m_settings(settings), m_approvals(new ApprovalPanel(engine, Powers::DecideOnly)), m_overview(makeOverview(engine))
{
    setObjectName("approvalsWindow");
    auto *missed = new MissedRequests(settings);
    QWidget *options = footer({makeKeepOnTop(), Part::spring()});
    setLayout(column({new HostsBanner(engine), {m_overview, 1}, {m_approvals, 1}, missed, options}, 0));
    setMinimumSize(340, 520);
    if (!restoreGeometry(settings.value("layout/approvals").toByteArray()))
        resize(QSize(400, 720).boundedTo(screen()->availableSize()));
    showCount(0);
    // Or Qt would pick a button when the window is activated.
    setFocus();

    connect(m_approvals, &ApprovalPanel::closedChanged, missed, &MissedRequests::take);
    connect(m_approvals, &ApprovalPanel::queueChanged, this, [this](const QJsonArray &queue) {
        showCount(queue.size());
        Q_EMIT queueChanged(queue);
    });
    connect(m_approvals, &ApprovalPanel::hasCardChanged, this, [this, missed, options](bool hasCard) {
        // Qt would pass the focus on to the card.
        if (hasCard)
            setFocus();
        m_overview->setHidden(hasCard);
        options->setHidden(hasCard);
        missed->setFolded(hasCard);
    });
    connect(keyAction(this, "goToRequest", tr("Go to the request"), tr("Ctrl+R")), &QAction::triggered, m_approvals,
            &ApprovalPanel::focusCard);
    QAction *close = keyAction(this, "closeApprovals", tr("Close"), QKeySequence::Close);
    close->setShortcuts({tr("Ctrl+W"), tr("Ctrl+Q")});
    connect(close, &QAction::triggered, this, &QWidget::close);

    const auto onListing = [this](const Message &update, bool) {
        m_sandboxes.update(update.json);
        m_sandboxes.removeEnded();
    };
    new Subscription(engine, "sandbox.watch", {}, onListing, this);
}

ApprovalsWindow::~ApprovalsWindow()
{
    // The views go before the model that they show.
    delete m_overview;
}

QWidget *ApprovalsWindow::makeOverview(EngineLink &engine)
{
    auto *wall = new Wall(engine, m_sandboxes, 150);
    auto *glyph = new Glyph({}, 24);
    Label *state = named(new Label({}, TextStyle::Title), "approvalsState")->singleLine();
    auto *summary = named(new Label({}, TextStyle::Small, Tone::Muted), "approvalsSummary");
    QWidget *empty = emptyState("noApprovals", "shield", tr("Requests appear here"),
                                tr("When a policy holds what an agent wants to do, you decide in this window. It can "
                                   "do nothing else."));
    const auto showState = [=, this, &engine] {
        const bool isConnected = engine.isConnected();
        glyph->setIcon(isConnected ? icon("check", Tone::Good) : icon("warning", Tone::Danger));
        state->setText(isConnected ? tr("Nothing waits for you") : tr("The engine is not running"));
        summary->setText(isConnected                  ? wall->summary()
                         : engine.problem().isEmpty() ? tr("This window connects as soon as it is.")
                                                      : visibleText(engine.problem()));
        empty->setHidden(m_sandboxes.rowCount() > 0);
        wall->setHidden(m_sandboxes.rowCount() == 0);
    };
    QWidget *header = panel("pageHeader", row({glyph, {column({state, summary}, 3), 1}}, 10, {14, 10, 12, 11}));
    QWidget *overview = panel("overview", column({header, {panel("stage", column({{wall, 1}, {empty, 1}}, 0)), 1}}, 0));
    connect(wall, &Wall::summaryChanged, overview, showState);
    connect(&engine, &EngineLink::stateChanged, overview, [this, &engine, showState] {
        if (!engine.isConnected()) {
            m_sandboxes.endAll();
            m_sandboxes.removeEnded();
        }
        showState();
    });
    connect(m_approvals, &ApprovalPanel::queueChanged, wall, &Wall::setRequests);
    showState();
    return overview;
}

QWidget *ApprovalsWindow::makeKeepOnTop()
{
    auto *box = named(new QCheckBox(tr("Keep above other windows")), "keepOnTop");
    connect(box, &QCheckBox::toggled, this, [this](bool keeps) {
        m_settings.setValue("approvals/keepOnTop", keeps);
        // A change of flags hides the window.
        const bool wasVisible = isVisible();
        setWindowFlag(Qt::WindowStaysOnTopHint, keeps);
        if (wasVisible)
            show();
    });
    box->setChecked(m_settings.value("approvals/keepOnTop").toBool());
    return box;
}

void ApprovalsWindow::showCount(qsizetype waiting)
{
    setWindowTitle(waiting == 0 ? tr("Approvals – Glovebox") : tr("(%1) Approval needed – Glovebox").arg(waiting));
}

void ApprovalsWindow::closeEvent(QCloseEvent *)
{
    m_settings.setValue("layout/approvals", saveGeometry());
}

} // namespace glovebox
