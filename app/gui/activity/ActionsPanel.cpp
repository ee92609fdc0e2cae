#include "activity/ActionsPanel.h"

#include "base/Units.h"
#include "engine/EngineLink.h"
#include "widgets/DetailPane.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"
#include "widgets/TextView.h"

#include <QJsonArray>
#include <QSplitter>

namespace glovebox {

QVariant ActionModel::data(const QModelIndex &index, int role) const
{
    if (!index.isValid())
        return {};
    constexpr std::array cells{&ActionEntry::timeCell, &ActionEntry::summaryCell, &ActionEntry::verdictCell,
                               &ActionEntry::outcomeCell};
    const ActionEntry &entry = at(index.row());
    return (entry.*cells.at(index.column()))().data(role, entry.standsOut());
}

ActionsPanel::ActionsPanel(EngineLink &engine, QString sandboxId)
    : m_engine(engine),
      m_sandboxId(std::move(sandboxId)),
      m_model(new ActionModel({tr("Time"), tr("Action"), tr("Verdict"), tr("Outcome")})),
      m_table(named(new Table(m_model, {"00:00:00", {}, tr("Cancelled") + ' ', tr("No result yet")},
                              tr("What the agent does will be listed here.")),
                    "actions", tr("Actions"))),
      m_details(new DetailPane("actionDetails", m_table))
{
    m_model->setParent(this);
    QSplitter *split = splitter("actionsSplitter", Qt::Horizontal, {m_table, m_details}, 0);
    split->setSizes({500, 320});
    setLayout(column({split}));
    connect(m_table, &Table::selectedRowChanged, this, &ActionsPanel::showDetails);
}

void ActionsPanel::addEvents(const QJsonArray &events, bool isHistory)
{
    if (isHistory)
        m_model->reset();
    for (const auto &event : events)
        addEvent(event.toObject(), isHistory);
}

void ActionsPanel::addEvent(const QJsonObject &event, bool isHistory)
{
    if (ActionEntry::startsRow(event)) {
        m_model->append({.event = event});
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
    const auto addFact = [content](const QString &name, const QString &value) {
        if (!value.isEmpty())
            content->addLayout(fact(name, value));
    };
    const auto addText = [content](const QString &objectName, const QString &heading, const QJsonValue &text) {
        if (!text.toString().isEmpty())
            content->addWidget(section(heading, new TextView(objectName, heading, UntrustedText(text.toString()))));
    };

    if (entry.event["text"].toString().isEmpty())
        addFact(tr("Action"), entry.event["summary"].toString());
    addText("actionText", entry.isClaim() ? tr("Its claim, not verified") : tr("Full text"), entry.event["text"]);
    addText("actionCommand", tr("Command"), entry.event["command"]);
    addFact(tr("Time"), entry.timeCell().text);
    if (!entry.isClaim()) {
        const QString verdict = entry.verdictCell().text;
        const QString by = entry.decision["by"].toString();
        const QString outcome = entry.outcomeCell().text;
        const Milliseconds took(entry.result["ms"].toInteger());
        addFact(tr("Verdict"), by.isEmpty() ? verdict : tr("%1 (%2)").arg(verdict, by));
        addFact(tr("Rule"), entry.verdict["rule"].toString());
        addFact(tr("Note"), entry.decision["note"].toString());
        addFact(tr("Outcome"), took > 0ms ? tr("%1, after %2").arg(outcome, describeDuration(took)) : outcome);
    }
    addText("actionClaim", tr("The agent's reason, not verified"), entry.event["claim"]);
    addText("actionResult", tr("Result"), entry.result["text"]);
    Q_EMIT selected(Mark::of(entry.event));
}

} // namespace glovebox
