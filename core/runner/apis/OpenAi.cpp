// OpenAI's Responses API. Nothing is stored there, so each request has the whole conversation.

#include "base/Ids.h"
#include "base/Json.h"
#include "runner/Protocol.h"

namespace glovebox {

namespace {

QJsonArray actionsOf(const QJsonObject &call)
{
    return call["action"].isObject() ? QJsonArray{call["action"]} : call["actions"].toArray();
}

QString textOf(const QJsonArray &parts)
{
    QStringList texts;
    for (const auto &part : parts)
        texts += part[u"text"].toString(part[u"refusal"].toString());
    return texts.join('\n');
}

class OpenAiProtocol : public Protocol {
public:
    using Protocol::Protocol;

    WebRequest request(const QJsonArray &items) const override
    {
        QJsonObject body{{"model", model().name}, {"instructions", preamble()},     {"input", items},
                         {"store", false},        {"prompt_cache_key", m_cacheKey}, {"max_output_tokens", 16'000}};
        QJsonObject tool{{"type", model().tool.isEmpty() ? "computer" : model().tool}};
        if (model().tool == "computer_use_preview") {
            tool["display_width"] = offer().picture.width();
            tool["display_height"] = offer().picture.height();
            tool["environment"] = "linux";
            body["truncation"] = "auto";
            body.remove("max_output_tokens");
        }
        body["tools"] = QJsonArray{tool};
        body["include"] = QJsonArray{"reasoning.encrypted_content"};
        return {urlOf("/responses"), {}, body};
    }

    Result<Reply> read(const QJsonObject &untrusted) override
    {
        if (untrusted["error"].isObject())
            return failure("The model failed: %1", inQuotes(untrusted["error"][u"message"].toString()));
        if (!untrusted["output"].isArray())
            return failure("The server's answer has no output.");
        const QJsonValue usage = untrusted["usage"];
        Reply reply{.items = untrusted["output"].toArray(),
                    .tokens = {.input = tokenCount(usage[u"input_tokens"]),
                               .cacheRead = tokenCount(usage[u"input_tokens_details"][u"cached_tokens"]),
                               .cacheWrite = tokenCount(usage[u"input_tokens_details"][u"cache_write_tokens"]),
                               .output = tokenCount(usage[u"output_tokens"])}};
        for (const auto &value : std::as_const(reply.items)) {
            const QJsonObject item = value.toObject();
            if (item["type"] == "computer_call") {
                reply.kind = Reply::Kind::Acts;
                reply.calls += item;
                for (const auto &action : actionsOf(item))
                    reply.deeds += action[u"type"].toString();
            } else {
                reply.addWords(textOf(item[item["type"] == "reasoning" ? "summary" : "content"].toArray()));
            }
            if (item["content"][0][u"type"] == "refusal")
                reply.kind = Reply::Kind::GivesUp;
        }
        if (untrusted["status"] == "incomplete")
            reply.cutOff();
        return reply;
    }

    QJsonObject userItem(const QString &text, const QString &) const override
    {
        return {{"type", "message"}, {"role", "user"}, {"content", text}};
    }

    /// With the computer tool, the API takes screenshots only as that tool's output.
    Task<Result<QString>> look(CancelToken) const override { co_return QString(); }

    Task<Result<SandboxClient::Acted>> perform(QJsonArray calls, CancelToken cancel) const override
    {
        return sandbox().act("openai", calls, cancel);
    }

    /// A call needs its picture and its reasoning, so all three become a note.
    QJsonArray withoutPictures(const QJsonArray &items) const override
    {
        return changeEach(items, [this](QJsonObject &item) {
            const QJsonObject given = item;
            if (given["type"] == "computer_call") {
                const QString actions = elided(toJson(actionsOf(given)), 500);
                item = userItem(formatted("[Glovebox] You sent the actions %1. %2", actions, droppedPictureNote), {});
            } else if (given["role"] == "assistant" && given["content"].isArray()) {
                item = {{"type", "message"}, {"role", "assistant"}, {"content", textOf(given["content"].toArray())}};
                item["phase"] = given["phase"];
            } else if (given["type"] != "message") {
                item = {};
            }
        });
    }

private:
    QString m_cacheKey = randomId(16);
};

} // namespace

std::unique_ptr<Protocol> openAiProtocol(Protocol::Setting setting)
{
    return std::make_unique<OpenAiProtocol>(std::move(setting));
}

} // namespace glovebox
