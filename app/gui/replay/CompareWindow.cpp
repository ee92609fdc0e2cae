#include "replay/CompareWindow.h"

#include "activity/ActionDetails.h"
#include "replay/Recording.h"
#include "screen/ScreenView.h"
#include "widgets/Banner.h"
#include "widgets/Label.h"
#include "widgets/LatestOnly.h"
#include "widgets/Parts.h"

#include <QCheckBox>
#include <QScreen>
#include <numeric>

namespace glovebox {

/// One session's half of the window.
class ComparedSide : public QWidget {
public:
    ComparedSide(const QString &name, const QString &path)
        : m_recording(path),
          m_screen(named(new ScreenView, name + "Film", CompareWindow::tr("The recorded screen"))),
          m_details(named(scrolling(column({})), name + "Details", CompareWindow::tr("The selected action"))),
          m_records(std::bind_front(&ComparedSide::present, this))
    {
        Label *title = (new Label(m_recording.title(), TextStyle::Strong))->singleLine();
        Label *particulars = (new Label({}, TextStyle::Small, Tone::Muted))->singleLine();
        m_details->setFixedHeight(9 * fontMetrics().height());
        setLayout(column({panel("pageHeader", column({title, particulars}, 3, {16, 10, 16, 11})),
                          {m_screen, 1},
                          panel("activity", column({m_details}))},
                         0));
        connect(&m_recording, &Recording::outlined, this, [this, title, particulars] {
            title->setText(m_recording.title());
            particulars->setText(m_recording.particulars());
            for (int step = 0; step < m_recording.outline().size(); ++step) {
                if (m_recording.outline().steps[step].isAction())
                    m_actions += step;
            }
        });
    }

    Recording &recording() { return m_recording; }
    int count() const { return static_cast<int>(m_actions.size()); }
    ReplayStep step(int action) const
    {
        return action < count() ? m_recording.outline().steps[m_actions[action]] : ReplayStep();
    }
    const ActionEntry *entry(int action) { return action < count() ? m_recording.entry(m_actions[action]) : nullptr; }

    /// Past its last action, a session stays at the screen that this left.
    void showAction(int action, bool after)
    {
        m_isOver = action >= count();
        m_showsAfter = after || m_isOver;
        if (count() > 0)
            m_records.ask([this, step = m_actions[std::min(action, count() - 1)]] { return m_recording.record(step); });
    }

private:
    void present(const Result<StepRecord> &record, bool isLatest)
    {
        if (!isLatest)
            return;
        const StepRecord shown = record.value_or(StepRecord());
        m_screen->setFrame(m_showsAfter && !shown.after.isNull() ? shown.after : shown.before);
        m_screen->setHint(m_screen->frame().isNull()
                              ? CompareWindow::tr("The screen of this moment is not in the record.")
                              : QString());
        m_screen->pin(m_showsAfter ? Mark() : Mark::of(shown.entry.event));
        QBoxLayout *content = column({}, 6, {16, 10, 16, 10});
        if (const QString problem = record ? shown.problem : record.error().message; !problem.isEmpty())
            content->addWidget(new Label(visibleText(problem), TextStyle::Body, Tone::Danger));
        if (m_isOver)
            content->addWidget(
                new Label(CompareWindow::tr("This session has no more actions."), TextStyle::Body, Tone::Muted));
        else if (record)
            ActionDetails::addTo(content, shown.entry);
        content->addStretch(1);
        m_details->setWidget(panel({}, content));
    }

    Recording m_recording;
    ScreenView *m_screen;
    QScrollArea *m_details;
    LatestOnly<Result<StepRecord>> m_records;
    QList<int> m_actions;
    bool m_showsAfter = false;
    bool m_isOver = false;
};

RowsModel<int> *CompareWindow::makeModel() const
{
    const auto number = [](int action) { return Cell{QString::number(action + 1), Tone::Muted}; };
    const auto gist = [](ComparedSide *side, int action) {
        const ActionEntry *entry = side->entry(action);
        return entry ? entry->gistCell() : Cell();
    };
    return new RowsModel<int>({{tr("No."), "0000", number},
                               {tr("Left"), {}, std::bind_front(gist, m_sides[0])},
                               {tr("Right"), {}, std::bind_front(gist, m_sides[1])}},
                              [this](int action) { return m_differs.value(action) ? Tone::Warning : Tone::Plain; });
}

CompareWindow::CompareWindow(const QString &leftPath, const QString &rightPath)
    : m_sides{new ComparedSide("left", leftPath), new ComparedSide("right", rightPath)},
      m_finding(new Banner("finding", Banner::Shape::Strip)),
      m_model(makeModel()),
      m_table(m_model->makeTable("pairs", tr("Actions")))
{
    setObjectName("compareWindow");
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Compare – Glovebox"));
    m_table->setFollowsEnd(false);
    auto *after = named(new QCheckBox(tr("Show the screens after the action")), "showAfter");
    QPushButton *next = pushButton("nextDifferenceButton", tr("Next difference"));
    m_finding->addButton(after);
    m_finding->addButton(next);
    QSplitter *halves = splitter("halves", Qt::Horizontal, {m_sides[0], m_sides[1]}, 0);
    halves->setStretchFactor(1, 1);
    halves->setSizes({700, 700});
    QSplitter *split = splitter("compareSplitter", Qt::Vertical, {halves, m_table}, 0);
    split->setSizes({640, 210});
    setLayout(column({m_finding, {split, 1}}, 0));
    setMinimumSize(820, 600);
    connect(keyAction(this, "closeCompare", tr("Close"), QKeySequence::Close), &QAction::triggered, this,
            &QWidget::close);
    resize(QSize(1440, 900).boundedTo(screen()->availableSize()));
    m_finding->say(tr("Reading both sessions…"), Tone::Muted);

    for (ComparedSide *side : m_sides) {
        connect(&side->recording(), &Recording::outlined, this, &CompareWindow::pairUp);
        connect(&side->recording(), &Recording::entriesRead, m_table->viewport(), qOverload<>(&QWidget::update));
        connect(&side->recording(), &Recording::failed, this,
                [this](const QString &message) { m_finding->say(message, Tone::Danger); });
    }
    connect(m_table, &Table::selectedRowChanged, this, &CompareWindow::showSelected);
    connect(next, &QPushButton::clicked, this, &CompareWindow::goToNextDifference);
    connect(after, &QCheckBox::toggled, this, [this](bool isChecked) {
        m_showsAfter = isChecked;
        showSelected();
    });
}

void CompareWindow::pairUp()
{
    const auto [left, right] = m_sides;
    if (!left->recording().isOutlined() || !right->recording().isOutlined())
        return;
    QList<int> actions(std::max(left->count(), right->count()));
    std::iota(actions.begin(), actions.end(), 0);
    m_differs.clear();
    for (const int action : std::as_const(actions))
        m_differs += !left->step(action).didTheSameAs(right->step(action));
    m_model->reset(actions);
    const auto first = static_cast<int>(m_differs.indexOf(true));
    if (first < 0)
        m_finding->say(tr("Both did the same, with the same verdicts and outcomes."), Tone::Good);
    else
        m_finding->say(tr("They first differ at action %1 of %2.").arg(first + 1).arg(m_differs.size()), Tone::Accent,
                       "fork");
    m_table->selectRow(std::max(0, first));
    m_table->scrollTo(m_table->currentIndex(), Table::PositionAtCenter);
    m_table->setFocus();
}

void CompareWindow::showSelected()
{
    if (m_table->selectedRow() < 0)
        return;
    for (ComparedSide *side : m_sides)
        side->showAction(m_table->selectedRow(), m_showsAfter);
}

void CompareWindow::goToNextDifference()
{
    const qsizetype next = m_differs.indexOf(true, m_table->selectedRow() + 1);
    if (const qsizetype row = next < 0 ? m_differs.indexOf(true) : next; row >= 0)
        m_table->selectRow(static_cast<int>(row));
}

} // namespace glovebox
