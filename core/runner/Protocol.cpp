#include "runner/Protocol.h"

#include "base/Files.h"

namespace glovebox {

Result<std::unique_ptr<Protocol>> protocolFor(Protocol::Setting setting)
{
    if (setting.model.api == "anthropic")
        return anthropicProtocol(std::move(setting));
    if (setting.model.api == "openai")
        return openAiProtocol(std::move(setting));
    if (setting.model.api == "gemini")
        return geminiProtocol(std::move(setting));
    return chatProtocol(std::move(setting));
}

QString preamble()
{
    return resourceBytes(":/runner/preamble.txt");
}

qint64 tokenCount(const QJsonValue &untrusted)
{
    return std::clamp<qint64>(untrusted.toInteger(), 0, 100'000'000);
}

QJsonArray changeEach(const QJsonArray &objects, const std::function<void(QJsonObject &)> &change)
{
    QJsonArray changed;
    for (const auto &value : objects) {
        QJsonObject object = value.toObject();
        change(object);
        if (!object.isEmpty())
            changed += object;
    }
    return changed;
}

} // namespace glovebox
