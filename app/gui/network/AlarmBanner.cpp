#include "network/AlarmBanner.h"

#include "engine/Subscription.h"
#include "sandboxes/SandboxModel.h"
#include "widgets/Parts.h"

#include <QApplication>

namespace glovebox {

AlarmBanner::AlarmBanner(EngineLink &engine) : Banner("alarm", Shape::Strip), m_engine(engine)
{
    QPushButton *details = pushButton("showAlarmButton", tr("Show"));
    connect(details, &QPushButton::clicked, this, [this] { Q_EMIT detailsWanted(m_sandboxId); });
    addButton(details);
    addCloseButton();
}

AlarmBanner::~AlarmBanner() = default;

void AlarmBanner::watch(const SandboxModel &sandboxes)
{
    std::erase_if(m_logs, [&sandboxes](const auto &log) { return sandboxes.rowOf(log.first) < 0; });
    for (int row = 0; row < sandboxes.rowCount(); ++row) {
        const QString id = sandboxes.at(row).id();
        if (!sandboxes.at(row).isRunning() || m_logs.contains(id))
            continue;
        const auto onEvents = [this, id](const Message &update, bool) { inspect(id, update.json["events"].toArray()); };
        m_logs[id] =
            std::make_unique<Subscription>(m_engine, "events.watch", QJsonObject{{"id", id}}, onEvents, nullptr);
    }
}

void AlarmBanner::inspect(const QString &sandboxId, const QJsonArray &events)
{
    for (const auto &event : events) {
        if (!event[u"alarm"].toBool())
            continue;
        m_sandboxId = sandboxId;
        const QString host = event[u"host"].toString();
        say(host.isEmpty() ? tr("Alarm in sandbox %1: a transfer that held a secret was blocked.").arg(sandboxId)
                           : formatted(tr("Alarm in sandbox %1: a secret was blocked on its way to %2."), sandboxId,
                                       visibleText(host)),
            Tone::Danger);
        QApplication::alert(window());
    }
}

} // namespace glovebox
