#include "replay/ReplayWindow.h"

#include "Settings.h"
#include "replay/CompareWindow.h"
#include "replay/Integrity.h"
#include "replay/SessionFiles.h"
#include "replay/StepList.h"
#include "replay/Timeline.h"
#include "replay/Transport.h"
#include "screen/ScreenView.h"
#include "sessions/SessionDrop.h"
#include "widgets/Banner.h"
#include "widgets/CloseGuard.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"
#include "writes/WriteList.h"
#include "writes/WritesPanel.h"

#include <QFileInfo>
#include <QKeyEvent>
#include <QScreen>
#include <QSettings>

namespace glovebox {

ReplayWindow::ReplayWindow(const Installation &installation, const QString &path)
    : m_installation(installation),
      m_recording(path),
      m_player(m_recording),
      m_records(std::bind_front(&ReplayWindow::takeRecord, this)),
      m_title(named(new Label(m_recording.title(), TextStyle::Title), "replayTitle")->singleLine()),
      m_particulars((new Label({}, TextStyle::Small, Tone::Muted))->singleLine()),
      m_caption(named(new Label({}, TextStyle::Caption, Tone::Muted), "stageCaption")->singleLine()),
      m_alteration(new Banner("alteration", Banner::Shape::Strip)),
      m_notice(new Banner("replayNotice", Banner::Shape::Strip)),
      m_list(new StepList(m_recording)),
      m_screen(named(new ScreenView, "film", tr("The recorded screen"))),
      m_details(new StepDetails),
      m_timeline(new Timeline(m_recording)),
      m_writes(new WritesPanel)
{
    setObjectName("replayWindow");
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Replay – Glovebox"));
    layOut();
    new CloseGuard(this);
    new SessionDrop(this, installation);
    if (!restoreGeometry(installation.settings.value("layout/replay").toByteArray()))
        resize(QSize(1440, 900).boundedTo(screen()->availableSize()));

    connect(&m_recording, &Recording::opened, this, &ReplayWindow::showOpened);
    connect(&m_recording, &Recording::outlined, this, &ReplayWindow::showOutlined);
    connect(&m_recording, &Recording::failed, this, &ReplayWindow::complain);
    connect(&m_player, &Player::failed, this, &ReplayWindow::complain);
    connect(&m_player, &Player::screenChanged, this, &ReplayWindow::showStage);
    connect(&m_player, &Player::moved, this, [this] {
        m_timeline->setPosition(m_player.position());
        if (m_player.isPlaying())
            selectAt(m_player.position());
        enlarge(std::nullopt);
    });
    connect(m_list, &StepList::chosen, this, &ReplayWindow::goToStep);
    connect(m_writes, &WritesPanel::selected, this,
            [this](const RecordedWrite &write) { goToEvent(write.step.seq == 0 ? write.seq : write.step.seq); });
    connect(m_writes, &WritesPanel::stepWanted, this, &ReplayWindow::goToEvent);
    connect(m_details, &StepDetails::originWanted, this, &ReplayWindow::showOrigin);
    connect(m_timeline, &Timeline::stepChosen, this, &ReplayWindow::goToStep);
    connect(m_timeline, &Timeline::scrubbed, this, &ReplayWindow::scrubTo);
    connect(m_details, &StepDetails::enlargeWanted, this, [this](Picture picture) {
        const ReplayStep &step = m_recording.outline().steps[m_step];
        m_player.setPlaying(false);
        m_player.seek(picture == Picture::Before || picture == Picture::Card ? step.decided : step.end);
        enlarge(picture);
    });
    connect(keyAction(this, "closeReplay", tr("Close"), QKeySequence::Close), &QAction::triggered, this,
            &QWidget::close);
}

ReplayWindow::~ReplayWindow()
{
    // The views go before the recording that they show.
    delete m_body;
}

void ReplayWindow::layOut()
{
    QPushButton *showAltered = pushButton("showAlteredButton", tr("Show"));
    connect(showAltered, &QPushButton::clicked, this, [this] { goToEvent(m_alteredSeq); });
    m_alteration->addButton(showAltered);
    m_notice->addCloseButton();
    m_caption->setAlignment(Qt::AlignCenter);
    QWidget *stage = panel("stage", column({row({m_caption}, 0, {14, 12, 14, 0}), {m_screen, 1}}, 0));
    QSplitter *split =
        splitter("replaySplitter", Qt::Horizontal, {m_list, stage, panel("activity", column({m_details}))}, 1);
    for (const int pane : {0, 1, 2})
        split->setStretchFactor(pane, 1);
    split->setSizes({350, 760, 330});
    remember(split, m_installation.settings);
    QSplitter *aboveWrites =
        splitter("replayWritesSplitter", Qt::Vertical, {split, panel("activity", column({m_writes}))}, 0);
    m_writes->parentWidget()->hide();
    m_body = panel({}, column({{aboveWrites, 1}, makeTransport(), m_timeline}, 0));
    m_body->hide();
    setLayout(column({makeHeader(), m_alteration, m_notice, {m_body, 1000}, Part::spring()}, 0));
    setMinimumSize(820, 520);
}

QWidget *ReplayWindow::makeHeader()
{
    auto *integrity = new Integrity(m_installation.home, m_recording.path());
    connect(integrity, &Integrity::altered, this, [this](const QString &problem, qint64 seq) {
        m_alteredSeq = seq;
        m_alteration->findChild<QPushButton *>()->setVisible(seq > 0);
        m_alteration->say(tr("This file was altered, so do not rely on what it shows. %1").arg(problem), Tone::Danger);
    });
    QPushButton *compare = pushButton("compareButton", tr("Compare with…"));
    connect(compare, &QPushButton::clicked, this, [this] {
        SessionFiles::choose(this, QFileInfo(m_recording.path()).path(),
                             [this](const QString &other) { (new CompareWindow(m_recording.path(), other))->show(); });
    });
    QPushButton *exportAs = pushButton("exportButton", tr("Export…"));
    connect(exportAs, &QPushButton::clicked, this,
            [this] { SessionFiles::exportAs(this, m_installation.program, m_recording.path(), m_notice); });
    m_tools = panel({}, row({integrity, compare, exportAs}));
    m_tools->hide();
    return panel("pageHeader", row({{column({m_title, m_particulars}, 3), 1}, m_tools}, 8, {16, 10, 16, 11}));
}

QWidget *ReplayWindow::makeTransport()
{
    auto *transport = new Transport(m_recording, m_player);
    connect(transport, &Transport::stepWanted, this,
            [this](int direction) { goToStep(m_list->neighbour(m_step, direction)); });
    connect(transport, &Transport::refusalWanted, this, &ReplayWindow::goToNextRefusal);
    connect(transport, &Transport::frameWanted, this, [this](int direction) {
        m_player.stepFrame(direction);
        selectAt(m_player.position());
    });
    return transport;
}

void ReplayWindow::closeEvent(QCloseEvent *)
{
    m_installation.settings.setValue("layout/replay", saveGeometry());
}

// Not a shortcut, which would take the space bar from whichever button has the focus.
void ReplayWindow::keyPressEvent(QKeyEvent *event)
{
    if (event->key() == Qt::Key_Space)
        m_player.setPlaying(!m_player.isPlaying());
    else
        QWidget::keyPressEvent(event);
}

void ReplayWindow::showOpened()
{
    setWindowTitle(tr("%1 – Replay – Glovebox").arg(elided(m_recording.title(), 80)));
    m_title->setText(m_recording.title());
    m_particulars->setText(m_recording.particulars());
    m_tools->show();
    m_body->show();
    m_list->setFocus();
    m_player.seek(m_recording.span().start);
}

void ReplayWindow::showOutlined()
{
    const std::vector<ReplayStep> &steps = m_recording.outline().steps;
    // Before the first action there is little to see.
    const auto first = std::ranges::find(steps, Lane::Actions, &ReplayStep::lane);
    if (m_hit)
        showHit(*m_hit);
    else if (m_originSeq > 0)
        showOrigin(m_originSeq);
    else if (m_player.position() != m_recording.span().start)
        selectAt(m_player.position());
    else if (!steps.empty())
        goToStep(first == steps.end() ? 0 : static_cast<int>(first - steps.begin()));
    whenDone(m_recording.writes(), this, std::bind_front(&ReplayWindow::showWrites, this));
}

void ReplayWindow::showWrites(const Result<WriteList> &writes)
{
    if (!writes) {
        complain(writes.error().message);
        return;
    }
    m_particulars->setText(tr("Writes sent: %1").arg(writes->sent().size()) + " · " + m_recording.particulars());
    m_writes->setWrites(*writes);
    const qsizetype rows = writes->sent().size() + writes->refused().size();
    if (rows == 0 && writes->caveats().isEmpty())
        return;
    m_writes->parentWidget()->show();
    auto *split = findChild<QSplitter *>("replayWritesSplitter");
    const int wanted = static_cast<int>(std::clamp<qsizetype>(rows, 4, 7) + 1) * (fontMetrics().height() + 12);
    const int taken = std::min(wanted, split->height() / 3);
    split->setSizes({split->height() - taken, taken});
}

void ReplayWindow::complain(const QString &message)
{
    m_notice->say(message, Tone::Danger);
}

void ReplayWindow::showHit(const SearchHit &hit)
{
    m_hit = hit;
    if (!m_recording.isOutlined())
        return;
    if (hit.kind == "screen")
        scrubTo(hit.moment);
    else
        goToEvent(hit.seq);
}

void ReplayWindow::showOrigin(qint64 seq)
{
    m_originSeq = seq;
    const int step = m_recording.outline().stepOf(seq);
    if (step < 0)
        return;
    m_player.setPlaying(false);
    select(step);
    m_player.seek(m_recording.outline().firstLookAfter(step).value_or(m_recording.span().end));
}

void ReplayWindow::goToStep(int step)
{
    if (step < 0)
        return;
    m_player.setPlaying(false);
    select(step);
    m_player.seek(m_recording.outline().steps[step].decided);
    enlarge(Picture::Before);
}

void ReplayWindow::goToEvent(qint64 seq)
{
    // An event that was removed has no step, so its neighbour stands in.
    whenDone(m_recording.stepSeqOf(seq), this,
             [this, seq](const Result<qint64> &own) { goToStep(m_recording.outline().stepOf(own.value_or(seq))); });
}

void ReplayWindow::goToNextRefusal()
{
    const Outline &outline = m_recording.outline();
    for (int ahead = 1; ahead <= outline.size(); ++ahead) {
        if (const int step = (m_step + ahead) % outline.size(); outline.steps[step].wasRefused()) {
            goToStep(step);
            return;
        }
    }
}

void ReplayWindow::scrubTo(Moment moment)
{
    m_player.setPlaying(false);
    selectAt(moment);
    m_player.seek(moment);
}

void ReplayWindow::selectAt(Moment moment)
{
    select(m_list->neighbour(m_recording.outline().stepAt(moment) + 1, -1));
}

void ReplayWindow::select(int step)
{
    if (step < 0 || std::exchange(m_step, step) == step)
        return;
    m_record = {};
    m_list->follow(step);
    m_timeline->setSelected(step);
    m_details->setEnabled(false);
    m_records.ask([this] { return m_recording.record(m_step); });
}

void ReplayWindow::takeRecord(const Result<StepRecord> &record, bool isLatest)
{
    if (!isLatest)
        return;
    m_record = record.value_or(StepRecord{.problem = record ? QString() : record.error().message});
    m_details->present(m_record, m_hit ? m_hit->snippet.mid(m_hit->start, m_hit->length) : QString());
    m_details->setEnabled(true);
    showStage();
}

void ReplayWindow::enlarge(std::optional<Picture> picture)
{
    m_enlarged = picture;
    m_details->setEnlarged(picture);
    showStage();
}

void ReplayWindow::showStage()
{
    const QImage &picture = m_enlarged == Picture::AgentGot ? m_record.agentGot
                            : m_enlarged == Picture::Card   ? m_record.card
                                                            : m_player.screen();
    m_screen->setFrame(picture);
    m_screen->setHint(picture.isNull() ? tr("The screen of this moment is not in the record.") : QString());
    m_caption->setText(stageCaption());

    const Moment now = m_player.position();
    constexpr Moment markStays = 500;
    Mark mark;
    if (m_hit && !m_hit->rect.isNull() && m_hit->moment == now)
        mark.target = m_hit->rect;
    else if (m_step >= 0 && m_enlarged != Picture::After && m_enlarged != Picture::AgentGot &&
             now <= m_recording.outline().steps[m_step].end + markStays)
        mark = Mark::of(m_record.entry.event);
    m_screen->pin(mark);
}

QString ReplayWindow::stageCaption() const
{
    if (m_enlarged == Picture::AgentGot)
        return tr("The picture that the agent got, %1×%2")
            .arg(m_record.agentGot.width())
            .arg(m_record.agentGot.height());
    if (m_enlarged == Picture::Card)
        return tr("The picture on the approval card");
    if (m_recording.span().frames == 0)
        return tr("The latest picture. This session did not record the screen in between.");
    if (m_enlarged == Picture::After)
        return tr("The screen after this step");
    if (m_enlarged == Picture::Before && !m_record.after.isNull())
        return tr("The screen before this step");
    return tr("The screen at %1").arg(QDateTime::fromMSecsSinceEpoch(m_player.position()).toString("HH:mm:ss"));
}

} // namespace glovebox
