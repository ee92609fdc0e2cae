#include "checkpoints/CheckpointsPanel.h"

#include "activity/ActionEntry.h"
#include "base/Units.h"
#include "checkpoints/CheckpointActions.h"
#include "widgets/Parts.h"

namespace glovebox {

RowsModel<QJsonObject> *CheckpointsPanel::makeModel()
{
    const auto time = [](const QJsonObject &one) { return Cell{timeOfDay(one["created"]), Tone::Muted}; };
    const auto name = [](const QJsonObject &one) {
        return Cell{.text = visibleText(one["name"].toString()), .icon = "flag"};
    };
    const auto actions = [](const QJsonObject &one) { return Cell{QString::number(one["actions"].toInteger())}; };
    const auto bytes = [](const QJsonObject &one) { return Cell{describeSize(one["size"].toInteger()), Tone::Muted}; };
    return new RowsModel<QJsonObject>({{tr("Time"), "00:00:00", time},
                                       {tr("Checkpoint"), {}, name},
                                       {tr("After action"), tr("After action"), actions},
                                       {tr("Size"), "1000.0 MiB", bytes}});
}

CheckpointsPanel::CheckpointsPanel(CheckpointActions &actions, QAction *take, const QString &sandboxId)
    : m_model(makeModel()),
      m_table(m_model->makeTable("checkpoints", tr("Checkpoints"),
                                 tr("A checkpoint saves this moment, so that the agent can try again from here.")))
{
    const auto offer = [&](const QString &objectName, const QString &text,
                           void (CheckpointActions::*deed)(const QString &, const QString &)) {
        QPushButton *button = pushButton(objectName, text);
        m_table->enableWithSelection({button});
        connect(button, &QPushButton::clicked, this,
                [this, &actions, deed, sandboxId] { (actions.*deed)(sandboxId, selectedName()); });
        return button;
    };
    m_footer = footer({pushButton(take, tr("Take one now")), Part::spring(),
                       offer("removeCheckpointButton", tr("Delete…"), &CheckpointActions::remove),
                       offer("forkCheckpointButton", tr("Fork"), &CheckpointActions::fork),
                       offer("rewindButton", tr("Rewind…"), &CheckpointActions::rewind)});
    setLayout(column({{m_table, 1}, m_footer}, 0));
}

void CheckpointsPanel::setSandbox(const SandboxInfo &sandbox)
{
    m_footer->setEnabled(sandbox.isRunning() && !sandbox.isBusy());
    QList<QJsonObject> entries;
    for (const auto &checkpoint : sandbox.checkpoints())
        entries += checkpoint.toObject();
    if (entries == m_model->rows())
        return;
    const QString selected = selectedName();
    m_model->reset(entries);
    m_table->selectRow(m_model->find([&](const QJsonObject &entry) { return entry["name"].toString() == selected; }));
}

QString CheckpointsPanel::selectedName() const
{
    return m_model->rows().value(m_table->selectedRow()).value("name").toString();
}

} // namespace glovebox
