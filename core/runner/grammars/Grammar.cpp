#include "runner/grammars/Grammar.h"

#include "action/Fields.h"
#include "base/Files.h"

#include <QRegularExpression>

namespace glovebox {

Result<Grammar> Grammar::named(const QString &name, QSize picture)
{
    Grammar grammar{"pyautogui", readPyAutoGuiReply, {picture, picture, picture}};
    if (name.startsWith("qwen"))
        grammar = {"qwen", readQwenReply, grammar.space};
    else if (name.startsWith("ui-tars"))
        grammar = {"ui-tars", readUiTarsReply, grammar.space, false};

    if (name == "qwen" || name == "ui-tars-1.0") {
        grammar.space.extent = {1000, 1000};
    } else if (name != "pyautogui") {
        // Some releases of Ollama shrink Qwen's pictures beyond a megapixel, which would shift every point.
        const qint64 mostArea = name == "qwen2.5" ? 1'003'520 : 12'845'056;
        GB_LET(grammar.space.shown, resizedForModel(picture, 28, name == "ui-tars" ? 78'400 : 3136, mostArea));
        grammar.space.extent = grammar.space.shown;
    }
    grammar.pointer = QRect({}, grammar.space.extent).center();
    return grammar;
}

QString Grammar::prompt() const
{
    return resourceBytes(formatted(":/runner/%1.txt", family))
        .replace("{width}", QByteArray::number(space.extent.width()))
        .replace("{height}", QByteArray::number(space.extent.height()));
}

Reply Grammar::read(const QString &untrusted)
{
    Result<Reply> reply = reader(untrusted, *this);
    if (reply && reply->calls.size() > maxActionsInCall)
        reply = badInput("A reply has at most %1 actions.", maxActionsInCall);
    if (!reply)
        return {.kind = Reply::Kind::Unreadable, .words = untrusted, .problem = reply.error().message};
    if (reply->kind == Reply::Kind::Answers && reply->words.isEmpty() && !untrusted.isEmpty())
        reply->words = "Done.";
    for (const auto &call : std::as_const(reply->calls))
        reply->deeds += call[u"action"].toString();
    return *reply;
}

QString Grammar::asRemembered(QString untrusted) const
{
    // Servers strip these tokens from what the model wrote.
    static const QRegularExpression bareBox(R"(_box='(\(\d+, ?\d+\))')");
    return family == "ui-tars" ? untrusted.replace(bareBox, R"(_box='<|box_start|>\1<|box_end|>')") : untrusted;
}

QJsonObject wheelAction(int notches, bool isSideways)
{
    const char *direction = isSideways ? (notches > 0 ? "right" : "left") : (notches > 0 ? "up" : "down");
    return {{"action", "scroll"}, {"scroll_direction", direction}, {"scroll_amount", std::abs(notches)}};
}

} // namespace glovebox
