#include "engine/Subscription.h"

namespace glovebox {

Subscription::Subscription(EngineLink &engine, QString method, QJsonObject params, Handler handler, QObject *parent)
    : QObject(parent),
      m_engine(engine),
      m_method(std::move(method)),
      m_params(std::move(params)),
      m_handler(std::move(handler))
{
    connect(&engine, &EngineLink::stateChanged, this, &Subscription::renew);
    renew();
}

Subscription::~Subscription()
{
    m_cancel.cancel();
}

void Subscription::renew()
{
    if (std::exchange(m_isRunning, m_engine.isConnected()) || !m_engine.isConnected())
        return;
    m_isFirst = true;
    const auto onUpdate = [self = QPointer(this)](const Message &update) {
        if (self)
            self->m_handler(update, std::exchange(self->m_isFirst, false));
    };
    // It ends only with its sandbox or the connection, and the window learns of both elsewhere.
    m_engine.call(m_method, m_params, this, [](const Result<Message> &) {}, {.cancel = m_cancel, .onUpdate = onUpdate});
}

} // namespace glovebox
