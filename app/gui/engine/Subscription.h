#pragma once

#include "engine/EngineLink.h"

namespace glovebox {

/// Follows one of the engine's `*.watch` methods for as long as it lives, across connections.
class Subscription : public QObject {
    Q_OBJECT

public:
    /// `isFirst` marks the update that holds the whole present state.
    using Handler = std::function<void(const Message &update, bool isFirst)>;

    Subscription(EngineLink &engine, QString method, QJsonObject params, Handler handler, QObject *parent);
    ~Subscription() override;

private:
    void renew();

    EngineLink &m_engine;
    QString m_method;
    QJsonObject m_params;
    Handler m_handler;
    CancelToken m_cancel;
    bool m_isRunning = false;
    bool m_isFirst = true;
};

} // namespace glovebox
