#include "replay/StepList.h"

#include "replay/Recording.h"
#include "widgets/Parts.h"

#include <QComboBox>
#include <QScopedValueRollback>

namespace glovebox {

namespace {

bool passesFilter(int filter, const ReplayStep &step)
{
    enum Filter { AllSteps, Refusals, FirstLane };
    if (filter >= FirstLane)
        return step.isIn(static_cast<Lane>(filter - FirstLane));
    return filter == AllSteps ? step.lane != Lane::GuestReports : step.wasRefused();
}

} // namespace

RowsModel<int> *StepList::makeModel(Recording &recording)
{
    const auto time = [&recording](int step) {
        return Cell{clockTime(recording.outline().steps[step].moment - recording.span().start), Tone::Muted};
    };
    const auto gist = [&recording](int step) {
        const ActionEntry *entry = recording.entry(step);
        return entry ? entry->gistCell() : Cell();
    };
    return new RowsModel<int>({{tr("Time"), "00:00", time}, {tr("Step"), {}, gist}},
                              [&recording](int step) { return recording.outline().steps[step].tone; });
}

StepList::StepList(Recording &recording)
    : m_model(makeModel(recording)), m_table(m_model->makeTable("steps", tr("Steps"), tr("Reading…")))
{
    named(this, "stepList");
    setAttribute(Qt::WA_StyledBackground);
    m_table->setFollowsEnd(false);
    m_table->setHeaderHidden(true);
    QComboBox *filter = comboBox("stepFilter", tr("Which steps to list"));
    filter->addItems({tr("All steps"), tr("Refusals and failures"), tr("Actions"), tr("Decisions"), tr("Network"),
                      tr("Transfers"), tr("The guest's own reports")});
    setLayout(column({row({filter}, 0, {10, 8, 10, 8}), {m_table, 1}}, 0));
    setFocusProxy(m_table);

    const auto list = [this, filter, &span = recording.span(), &outline = recording.outline()] {
        m_table->setEmptyText(tr("There are none."));
        m_table->setColumnWidth(0, fontMetrics().horizontalAdvance(clockTime(span.end - span.start) + "00") + 4);
        QList<int> steps;
        for (int step = 0; step < outline.size(); ++step) {
            if (passesFilter(filter->currentIndex(), outline.steps[step]))
                steps += step;
        }
        m_model->reset(steps);
        follow(m_step);
    };
    connect(filter, &QComboBox::currentIndexChanged, this, list);
    connect(&recording, &Recording::outlined, this, list);
    connect(&recording, &Recording::failed, this, [this] { m_table->setEmptyText(tr("The steps cannot be read.")); });
    connect(&recording, &Recording::entriesRead, m_table->viewport(), qOverload<>(&QWidget::update));
    connect(m_table, &Table::selectedRowChanged, this, [this] {
        if (!m_isFollowing && m_table->selectedRow() >= 0)
            Q_EMIT chosen(m_model->at(m_table->selectedRow()));
    });
}

void StepList::follow(int step)
{
    const QScopedValueRollback following(m_isFollowing, true);
    m_step = step;
    m_table->selectRow(static_cast<int>(std::ranges::upper_bound(m_model->rows(), step) - m_model->rows().begin()) - 1);
}

int StepList::neighbour(int step, int direction) const
{
    const QList<int> &steps = m_model->rows();
    return steps.value(direction > 0 ? std::ranges::upper_bound(steps, step) - steps.begin()
                                     : std::ranges::lower_bound(steps, step) - steps.begin() - 1,
                       -1);
}

} // namespace glovebox
