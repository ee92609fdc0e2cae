// Chat completions, for a model that writes its actions as text.

#include "base/Json.h"
#include "base/Worker.h"
#include "runner/grammars/Grammar.h"
#include "screen/Picture.h"

#include <QImage>
#include <QRegularExpression>

namespace glovebox {

namespace {

QJsonObject textPart(const QString &text)
{
    return {{"type", "text"}, {"text", text}};
}

/// Some servers' templates insist that the roles alternate.
QJsonArray withUsersJoined(const QJsonArray &messages)
{
    QJsonArray joined;
    for (const auto &message : messages) {
        if (joined.isEmpty() || message[u"role"] != "user" || joined.last()[u"role"] != "user") {
            joined += message;
            continue;
        }
        QJsonArray content = joined.takeAt(joined.size() - 1)[u"content"].toArray();
        for (const auto &part : message[u"content"].toArray())
            content += part;
        joined += QJsonObject{{"role", "user"}, {"content", content}};
    }
    return joined;
}

/// What the model wrote after thinking, with the calls that its server has parsed put back.
QString writtenText(const QJsonValue &message)
{
    QString text = message[u"content"].toString();
    // A call that it only thinks about is not made. Some templates open the thought themselves.
    static const QRegularExpression thought(R"(\A\s*<think>.*?(</think>|\z)|\A.*?</think>\s*$)",
                                            QRegularExpression::DotMatchesEverythingOption |
                                                QRegularExpression::MultilineOption);
    text = text.sliced(thought.match(text).capturedLength());
    for (const auto &call : message[u"tool_calls"].toArray())
        text += "\n<tool_call>\n" + toJson(call[u"function"].toObject()) + "\n</tool_call>";
    return text.trimmed();
}

class ChatProtocol : public Protocol {
public:
    ChatProtocol(Setting setting, Grammar grammar) : Protocol(std::move(setting)), m_grammar(std::move(grammar)) {}

    WebRequest request(const QJsonArray &items) const override
    {
        const QString prompt = preamble() + '\n' + m_grammar.prompt();
        QJsonArray messages = items;
        messages.prepend(m_grammar.takesSystemMessage ? QJsonObject{{"role", "system"}, {"content", prompt}}
                                                      : userItem(prompt, {}));
        return {urlOf("/chat/completions"),
                {},
                QJsonObject{{"model", model().name},
                            {"messages", withUsersJoined(messages)},
                            {"temperature", 0},
                            {"max_tokens", std::min<qint64>(4096, model().context / 4)}}};
    }

    Result<Reply> read(const QJsonObject &untrusted) override
    {
        constexpr qsizetype maxTextLength = 200'000;
        const QJsonValue choice = untrusted["choices"][0];
        if (!choice[u"message"].isObject())
            return failure("The server's answer has no message.");
        const QString text = writtenText(choice[u"message"]);
        const bool isWhole = choice[u"finish_reason"] != "length" && text.size() <= maxTextLength;
        Reply reply = isWhole ? m_grammar.read(text) : Reply();
        const QJsonValue usage = untrusted["usage"];
        reply.tokens = {.input = tokenCount(usage[u"prompt_tokens"]),
                        .cacheRead = tokenCount(usage[u"prompt_tokens_details"][u"cached_tokens"]),
                        .output = tokenCount(usage[u"completion_tokens"])};
        if (!text.isEmpty())
            reply.items = {QJsonObject{{"role", "assistant"}, {"content", m_grammar.asRemembered(text)}}};
        if (!isWhole)
            reply.cutOff();
        return reply;
    }

    QJsonObject userItem(const QString &text, const QString &png) const override
    {
        QJsonArray content;
        if (!text.isEmpty() || png.isEmpty())
            content += textPart(text.isEmpty() ? "Done." : text);
        if (!png.isEmpty()) {
            content +=
                QJsonObject{{"type", "image_url"}, {"image_url", QJsonObject{{"url", "data:image/png;base64," + png}}}};
        }
        return {{"role", "user"}, {"content", content}};
    }

    Task<Result<QString>> look(CancelToken cancel) const override
    {
        GB_CO_LET(const QString png, co_await sandbox().screenshot(cancel));
        co_return co_await resized(png);
    }

    Task<Result<SandboxClient::Acted>> perform(QJsonArray calls, CancelToken cancel) const override
    {
        QJsonObject outcome{{"status", "done"}};
        for (qsizetype index = 0; index < calls.size() && outcome.value("status") == "done"; ++index) {
            GB_CO_LET(outcome, co_await performOne(calls[index].toObject(), cancel));
        }
        const QString remark = outcome.value("text").toString();
        QString png = co_await resized(outcome.value("image").toString());
        if (png.isEmpty()) {
            GB_CO_LET(png, co_await look(cancel));
        }
        co_return SandboxClient::Acted{{userItem(remark, png)}, outcome.value("status") == "done" ? QString() : remark};
    }

    QJsonArray withoutPictures(const QJsonArray &items) const override
    {
        const auto dropPicture = [](QJsonObject &part) {
            if (part.contains("image_url"))
                part = textPart(droppedPictureNote);
        };
        return changeEach(items, [&dropPicture](QJsonObject &message) {
            if (const QJsonValue content = message.value("content"); content.isArray())
                message["content"] = changeEach(content.toArray(), dropPicture);
        });
    }

private:
    Task<Result<QJsonObject>> performOne(QJsonObject call, CancelToken cancel) const
    {
        const QString action = call.value("action").toString();
        if (action != "key_down" && action != "key_up")
            co_return co_await sandbox().useTool("computer", call, cancel);
        // Only Gemini's dialect can leave a key down.
        const QJsonObject function{{"name", action}, {"args", QJsonObject{{"key", call.value("text")}}}};
        GB_CO_LET(const auto acted, co_await sandbox().act("gemini", {function}, cancel));
        co_return QJsonObject{{"status", acted.problem.isEmpty() ? "done" : "failed"}, {"text", acted.problem}};
    }

    /// Servers differ in how they resize, so they get a picture that needs none.
    Task<QString> resized(QString png) const
    {
        const QSize size = m_grammar.space.shown;
        if (png.isEmpty() || size == offer().picture)
            co_return png;
        co_return co_await runBlocking([&] {
            const QImage picture = QImage::fromData(QByteArray::fromBase64(png.toLatin1()), "PNG");
            return QString(encodePng(picture.convertToFormat(QImage::Format_RGB32), picture.rect(), size).toBase64());
        });
    }

    Grammar m_grammar;
};

} // namespace

Result<std::unique_ptr<Protocol>> chatProtocol(Protocol::Setting setting)
{
    GB_LET(Grammar grammar, Grammar::named(setting.model.grammar, setting.offer.picture));
    return std::make_unique<ChatProtocol>(std::move(setting), std::move(grammar));
}

} // namespace glovebox
