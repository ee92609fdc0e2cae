// Anthropic's Messages API.

#include "runner/Protocol.h"

namespace glovebox {

namespace {

QJsonObject textBlock(const QString &text)
{
    return {{"type", "text"}, {"text", text}};
}

void dropImageBlocks(QJsonObject &block)
{
    if (block.value("type") == "image")
        block = textBlock(droppedPictureNote);
    else if (block.value("content").isArray())
        block["content"] = changeEach(block.value("content").toArray(), dropImageBlocks);
}

class AnthropicProtocol : public Protocol {
public:
    using Protocol::Protocol;

    WebRequest request(const QJsonArray &items) const override
    {
        WebRequest request{urlOf("/v1/messages"), {{"anthropic-version", "2023-06-01"}}};
        if (!hasToolset())
            request.headers["anthropic-beta"] =
                "computer-use-" + QDate::fromString(tool().right(8), "yyyyMMdd").toString(Qt::ISODate).toLatin1();
        const QJsonObject cached{{"type", "ephemeral"}};
        QJsonObject system = textBlock(preamble());
        system["cache_control"] = cached;
        request.body = QJsonObject{{"model", model().name},        {"max_tokens", 16'000}, {"cache_control", cached},
                                   {"system", QJsonArray{system}}, {"tools", tools()},     {"messages", items}};
        return request;
    }

    Result<Reply> read(const QJsonObject &untrusted) override
    {
        if (!untrusted["content"].isArray())
            return failure("The server's answer has no content.");
        const QJsonValue usage = untrusted["usage"];
        Reply reply{.tokens = {.cacheRead = tokenCount(usage[u"cache_read_input_tokens"]),
                               .cacheWrite = tokenCount(usage[u"cache_creation_input_tokens"]),
                               .output = tokenCount(usage[u"output_tokens"])}};
        reply.tokens.input = tokenCount(usage[u"input_tokens"]) + reply.tokens.cacheRead + reply.tokens.cacheWrite;
        const QJsonArray content = changeEach(untrusted["content"].toArray(), [&reply](QJsonObject &block) {
            const QJsonObject given = block;
            if (given["type"] == "tool_use") {
                reply.kind = Reply::Kind::Acts;
                reply.calls += given;
                reply.deeds += given["input"][u"action"].toString(given["name"].toString());
            } else if (given["type"] == "text" && given["text"].toString().trimmed().isEmpty()) {
                block = {}; // The API refuses to be sent it.
            } else if (given["type"] == "text") {
                reply.addWords(given["text"].toString());
            }
        });
        if (!content.isEmpty())
            reply.items = {QJsonObject{{"role", "assistant"}, {"content", content}}};
        const QString stop = untrusted["stop_reason"].toString();
        if (stop == "refusal") {
            return Reply{.kind = Reply::Kind::GivesUp,
                         .words = untrusted["stop_details"][u"explanation"].toString("The model refused."),
                         .tokens = reply.tokens};
        }
        if (stop != "tool_use" && stop != "end_turn" && stop != "stop_sequence")
            reply.cutOff();
        return reply;
    }

    QJsonObject userItem(const QString &text, const QString &png) const override
    {
        QJsonArray content{textBlock(text)};
        if (!png.isEmpty()) {
            const QJsonObject source{{"type", "base64"}, {"media_type", "image/png"}, {"data", png}};
            content += QJsonObject{{"type", "image"}, {"source", source}};
        }
        return {{"role", "user"}, {"content", content}};
    }

    Task<Result<SandboxClient::Acted>> perform(QJsonArray calls, CancelToken cancel) const override
    {
        GB_CO_LET(auto acted, co_await sandbox().act("anthropic", calls, cancel));
        acted.replies = {QJsonObject{{"role", "user"}, {"content", acted.replies}}};
        co_return acted;
    }

    QJsonArray withoutPictures(const QJsonArray &items) const override { return changeEach(items, dropImageBlocks); }

    /// A thinking block is bound to all that came before it, and the API refuses it after any change there.
    QJsonArray afterRewrite(const QJsonArray &items) const override
    {
        return changeEach(items, [](QJsonObject &message) {
            const QJsonArray content = changeEach(message.value("content").toArray(), [](QJsonObject &block) {
                if (block.value("type").toString().endsWith("thinking"))
                    block = {};
            });
            message["content"] = content;
            if (content.isEmpty())
                message = {};
        });
    }

private:
    QString tool() const { return model().tool.isEmpty() ? "computer_toolset_20260801" : model().tool; }
    bool hasToolset() const { return tool().contains("toolset"); }

    QJsonObject computerTool() const
    {
        if (hasToolset())
            return {{"type", tool()}};
        return {{"type", tool()},
                {"name", "computer"},
                {"display_width_px", offer().picture.width()},
                {"display_height_px", offer().picture.height()}};
    }

    QJsonArray tools() const
    {
        return changeEach(offer().tools, [this](QJsonObject &offered) {
            // The runner keeps the record itself, and has nowhere to put what a transfer would bring.
            static const QStringList withheld{"record_context", "clipboard", "file_transfer"};
            const QString name = offered.value("name").toString();
            if (name == "computer")
                offered = computerTool();
            else if (name == "bash")
                offered = {{"type", "bash_20250124"}, {"name", name}};
            else if (name == "str_replace_based_edit_tool")
                offered = {{"type", "text_editor_20250728"}, {"name", name}};
            else if (withheld.contains(name))
                offered = {};
            else
                offered = {{"name", name},
                           {"description", offered.value("description")},
                           {"input_schema", offered.value("inputSchema")}};
        });
    }
};

} // namespace

std::unique_ptr<Protocol> anthropicProtocol(Protocol::Setting setting)
{
    return std::make_unique<AnthropicProtocol>(std::move(setting));
}

} // namespace glovebox
