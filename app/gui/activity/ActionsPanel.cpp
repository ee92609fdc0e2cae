#include "activity/ActionsPanel.h"

#include "activity/ActionDetails.h"
#include "base/Json.h"
#include "base/Worker.h"
#include "hosts/HostSessions.h"
#include "widgets/Banner.h"
#include "widgets/DetailPane.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"

#include <QJsonArray>

namespace glovebox {

namespace {

QList<QJsonObject> eventsOfActionIn(const QByteArray &log, qint64 seq)
{
    QList<QJsonObject> events;
    const QByteArray number = ':' + QByteArray::number(seq);
    for (const QByteArray &line : log.split('\n')) {
        if (line.contains("\"seq\"" + number) || line.contains("\"action\"" + number))
            events += parseJsonObject(line).value_or(QJsonObject());
    }
    return events;
}

/// May hold other events too.
Task<Result<QList<QJsonObject>>> loadEventsOfAction(QString program, QString sandboxId, qint64 seq)
{
    GB_CO_LET(const QByteArray log, co_await logOfSandbox(program, sandboxId));
    co_return co_await runBlocking([&] { return eventsOfActionIn(log, seq); });
}

} // namespace

ActionsPanel::ActionsPanel(QString program, QString sandboxId)
    : m_program(std::move(program)),
      m_sandboxId(std::move(sandboxId)),
      m_model(new RowsModel<ActionEntry>({{tr("Time"), "00:00:00", &ActionEntry::timeCell},
                                          {tr("Action"), {}, &ActionEntry::summaryCell},
                                          {tr("Verdict"), tr("Cancelled") + ' ', &ActionEntry::verdictCell},
                                          {tr("Outcome"), tr("No result yet"), &ActionEntry::outcomeCell}},
                                         &ActionEntry::standsOut)),
      m_table(m_model->makeTable("actions", tr("Actions"), tr("What the agent does will be listed here."))),
      m_details(new DetailPane("actionDetails", m_table))
{
    setLayout(column({m_details->besideTable()}));
    connect(m_table, &Table::selectedRowChanged, this, &ActionsPanel::showDetails);
}

void ActionsPanel::addEvents(const QJsonArray &events, bool isHistory)
{
    if (isHistory)
        m_model->reset();
    for (const auto &event : events)
        addEvent(event.toObject(), isHistory);
}

void ActionsPanel::select(qint64 seq)
{
    const int row = m_model->find([seq](const ActionEntry &entry) { return entry.seq() == seq; });
    m_table->selectRow(row);
    if (row < 0)
        m_details->present(tr("An earlier step"))
            ->addWidget(new Label(tr("It is older than this list. Sandbox > Replay so far has it.")));
}

void ActionsPanel::addEvent(const QJsonObject &event, bool isHistory)
{
    if (ActionEntry::startsRow(event)) {
        m_model->append(ActionEntry::startedBy(event));
        return;
    }
    const qint64 action = event["action"].toInteger();
    const int row = m_model->find([action](const ActionEntry &entry) { return entry.seq() == action; });
    if (row < 0)
        return;
    ActionEntry entry = m_model->at(row);
    const bool wasLetThrough = entry.wasLetThrough();
    if (!entry.absorb(event))
        return;
    m_model->replace(row, entry);
    if (row == m_table->selectedRow())
        showDetails();

    const Mark mark = Mark::of(entry.event);
    const bool goesAhead = !wasLetThrough && entry.wasLetThrough() && entry.result.isEmpty();
    if (goesAhead && !isHistory && !mark.isEmpty() && entry.event["type"] != "move")
        Q_EMIT performed(mark);
}

void ActionsPanel::showDetails()
{
    if (m_table->selectedRow() < 0) {
        m_details->hide();
        Q_EMIT selected({});
        return;
    }
    const ActionEntry &entry = m_model->at(m_table->selectedRow());
    QBoxLayout *content = m_details->present(entry.heading());
    if (entry.hasCutText())
        content->addWidget(makeCutNotice(entry.seq()));
    ActionDetails::addTo(content, entry);
    Q_EMIT selected(Mark::of(entry.event));
}

QWidget *ActionsPanel::makeCutNotice(qint64 seq)
{
    auto *notice = new Banner("cutNotice", Banner::Shape::Box);
    QWidget *holder = panel({}, column({notice}));
    QPushButton *load = pushButton("loadTextButton", tr("Load all"));
    notice->addButton(load);
    notice->say(tr("Long text is cut here."), Tone::Muted);
    connect(load, &QPushButton::clicked, notice, [this, notice, seq] {
        whenDone(loadEventsOfAction(m_program, m_sandboxId, seq), notice,
                 [this, notice, seq](const Result<QList<QJsonObject>> &events) {
                     if (events)
                         takeWholeTexts(seq, *events);
                     else
                         notice->say(events.error().message, Tone::Danger);
                 });
    });
    return holder;
}

void ActionsPanel::takeWholeTexts(qint64 seq, const QList<QJsonObject> &events)
{
    const int row = m_model->find([seq](const ActionEntry &entry) { return entry.seq() == seq; });
    if (row < 0)
        return;
    ActionEntry entry = m_model->at(row);
    for (const QJsonObject &event : events) {
        if (event["seq"].toInteger() == seq)
            entry.event = event;
        else if (event["action"].toInteger() == seq)
            entry.absorb(event);
    }
    m_model->replace(row, entry);
    showDetails();
}

} // namespace glovebox
