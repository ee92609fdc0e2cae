// Gemini's generateContent.

#include "runner/Protocol.h"

namespace glovebox {

namespace {

void dropInlineData(QJsonObject &part)
{
    if (part.contains("inlineData")) {
        part = {{"text", droppedPictureNote}};
    } else if (part.contains("functionResponse")) {
        QJsonObject response = part.value("functionResponse").toObject();
        response.remove("parts");
        part["functionResponse"] = response;
    }
}

class GeminiProtocol : public Protocol {
public:
    using Protocol::Protocol;

    WebRequest request(const QJsonArray &items) const override
    {
        const QJsonObject tool{{"environment", model().tool.isEmpty() ? "ENVIRONMENT_DESKTOP" : model().tool}};
        const QJsonObject system{{"parts", QJsonArray{QJsonObject{{"text", preamble()}}}}};
        return {urlOf("/v1beta/models/" + QUrl::toPercentEncoding(model().name) + ":generateContent"),
                {},
                QJsonObject{{"systemInstruction", system},
                            {"tools", QJsonArray{QJsonObject{{"computerUse", tool}}}},
                            {"contents", items}}};
    }

    Result<Reply> read(const QJsonObject &untrusted) override
    {
        const QJsonValue usage = untrusted["usageMetadata"];
        Reply reply{.tokens = {
                        .input = tokenCount(usage[u"promptTokenCount"]) + tokenCount(usage[u"toolUsePromptTokenCount"]),
                        .cacheRead = tokenCount(usage[u"cachedContentTokenCount"]),
                        .output = tokenCount(usage[u"candidatesTokenCount"]) + tokenCount(usage[u"thoughtsTokenCount"]),
                    }};
        const QJsonValue candidate = untrusted["candidates"][0];
        const QString finish =
            untrusted["promptFeedback"][u"blockReason"].toString(candidate[u"finishReason"].toString("STOP"));
        if (finish == "MAX_TOKENS") {
            reply.cutOff();
        } else if (finish.contains("CALL")) {
            reply.kind = Reply::Kind::Unreadable;
            reply.problem = formatted("Your call could not be read (%1).", elided(finish, 40));
        } else if (finish != "STOP") {
            reply.kind = Reply::Kind::GivesUp;
            reply.words = formatted("Gemini gave no answer (%1).", elided(finish, 40));
        } else if (!candidate.isObject()) {
            return failure("The server's answer has no candidate.");
        } else {
            readParts(candidate[u"content"][u"parts"].toArray(), reply);
        }
        return reply;
    }

    QJsonObject userItem(const QString &text, const QString &png) const override
    {
        QJsonArray parts{QJsonObject{{"text", text}}};
        if (!png.isEmpty())
            parts += QJsonObject{{"inlineData", QJsonObject{{"mimeType", "image/png"}, {"data", png}}}};
        return {{"role", "user"}, {"parts", parts}};
    }

    Task<Result<SandboxClient::Acted>> perform(QJsonArray calls, CancelToken cancel) const override
    {
        GB_CO_LET(auto acted, co_await sandbox().act("gemini", calls, cancel));
        acted.replies = {QJsonObject{{"role", "user"}, {"parts", acted.replies}}};
        co_return acted;
    }

    QJsonArray withoutPictures(const QJsonArray &items) const override
    {
        return changeEach(items, [](QJsonObject &content) {
            content["parts"] = changeEach(content.value("parts").toArray(), dropInlineData);
        });
    }

private:
    static void readParts(const QJsonArray &parts, Reply &reply)
    {
        for (const auto &part : parts) {
            if (const QJsonValue call = part[u"functionCall"]; call.isObject()) {
                reply.kind = Reply::Kind::Acts;
                reply.calls += part;
                reply.deeds += call[u"name"].toString();
                reply.addWords(call[u"args"][u"intent"].toString());
            } else if (!part[u"thought"].toBool()) {
                reply.addWords(part[u"text"].toString());
            }
        }
        // Whole, since the API wants each part's thoughtSignature back.
        if (!parts.isEmpty())
            reply.items = {QJsonObject{{"role", "model"}, {"parts", parts}}};
    }
};

} // namespace

std::unique_ptr<Protocol> geminiProtocol(Protocol::Setting setting)
{
    return std::make_unique<GeminiProtocol>(std::move(setting));
}

} // namespace glovebox
