#include "activity/ActionsPanel.h"

#include "base/Json.h"
#include "base/Process.h"
#include "base/Units.h"
#include "widgets/Banner.h"
#include "widgets/DetailPane.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"
#include "widgets/TextView.h"

#include <QJsonArray>

namespace glovebox {

QVariant ActionModel::data(const QModelIndex &index, int role) const
{
    return cellData(
        index, role,
        {&ActionEntry::timeCell, &ActionEntry::summaryCell, &ActionEntry::verdictCell, &ActionEntry::outcomeCell});
}

ActionsPanel::ActionsPanel(QString program, QString sandboxId)
    : m_program(std::move(program)),
      m_sandboxId(std::move(sandboxId)),
      m_model(new ActionModel({tr("Time"), tr("Action"), tr("Verdict"), tr("Outcome")})),
      m_table(named(new Table(m_model, {"00:00:00", {}, tr("Cancelled") + ' ', tr("No result yet")},
                              tr("What the agent does will be listed here.")),
                    "actions", tr("Actions"))),
      m_details(new DetailPane("actionDetails", m_table))
{
    m_model->setParent(this);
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
    const auto addFact = [content](const QString &name, const QString &value) {
        if (!value.isEmpty())
            content->addLayout(fact(name, value));
    };
    const auto addText = [content](const QString &objectName, const QString &heading, const QJsonValue &text) {
        if (!text.toString().isEmpty())
            content->addWidget(section(heading, new TextView(objectName, heading, UntrustedText(text.toString()))));
    };

    if (entry.hasCutText())
        content->addWidget(makeCutNotice(entry.seq()));
    if (entry.event["text"].toString().isEmpty())
        addFact(tr("Action"), entry.event["summary"].toString());
    addText("actionText", entry.isClaim() ? tr("Its claim, not verified") : tr("Text"), entry.event["text"]);
    addText("actionCommand", tr("Command"), entry.event["command"]);
    addText("actionFiles", tr("Files"), entry.event["files"]);
    addText("actionLeftOut", tr("Left out"), entry.event["left_out"]);
    addFact(tr("Time"), entry.timeCell().text);
    if (!entry.isClaim()) {
        const QString verdict = entry.verdictCell().text;
        const QString by = entry.decision["by"].toString();
        const QString outcome = entry.outcomeCell().text;
        const Milliseconds took(entry.result["ms"].toInteger());
        addFact(tr("Verdict"), by.isEmpty() ? verdict : tr("%1 by %2").arg(verdict, by));
        addFact(tr("Rule"), entry.verdict["rule"].toString());
        addFact(tr("Note"), entry.decision["note"].toString());
        addFact(tr("Outcome"), took > 0ms ? tr("%1, after %2").arg(outcome, describeDuration(took)) : outcome);
    }
    addText("actionClaim", tr("The agent's reason, not verified"), entry.event["claim"]);
    addText("actionResult", tr("Result"), entry.result["text"]);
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
        whenDone(runProgram(m_program, {"log", m_sandboxId, "--json"}, 60s), notice,
                 [this, notice, seq](const Result<QByteArray> &log) {
                     if (log)
                         takeWholeTexts(seq, *log);
                     else
                         notice->say(log.error().message, Tone::Danger);
                 });
    });
    return holder;
}

void ActionsPanel::takeWholeTexts(qint64 seq, const QByteArray &log)
{
    const int row = m_model->find([seq](const ActionEntry &entry) { return entry.seq() == seq; });
    if (row < 0)
        return;
    ActionEntry entry = m_model->at(row);
    // Parsing only the lines that can matter keeps a long log from freezing the window.
    const QByteArray number = ':' + QByteArray::number(seq);
    for (const QByteArray &line : log.split('\n')) {
        if (!line.contains("\"seq\"" + number) && !line.contains("\"action\"" + number))
            continue;
        const QJsonObject event = parseJsonObject(line).value_or(QJsonObject());
        if (event["seq"].toInteger() == seq)
            entry.event = event;
        else if (event["action"].toInteger() == seq)
            entry.absorb(event);
    }
    m_model->replace(row, entry);
    showDetails();
}

} // namespace glovebox
