#pragma once

#include "widgets/Banner.h"

#include <QJsonArray>

#include <map>
#include <memory>

namespace glovebox {

class EngineLink;
class SandboxModel;
class Subscription;

/// Appears when a secret was stopped on its way out of any sandbox, selected or not.
class AlarmBanner : public Banner {
    Q_OBJECT

public:
    explicit AlarmBanner(EngineLink &engine);
    ~AlarmBanner() override;

    void watch(const SandboxModel &sandboxes);

Q_SIGNALS:
    void detailsWanted(const QString &sandboxId);

private:
    void inspect(const QString &sandboxId, const QJsonArray &events);

    EngineLink &m_engine;
    std::map<QString, std::unique_ptr<Subscription>> m_logs;
    QString m_sandboxId;
};

} // namespace glovebox
