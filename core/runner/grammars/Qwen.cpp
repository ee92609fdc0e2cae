// Qwen's computer_use function, in JSON or in tags.

#include "action/Fields.h"
#include "base/Json.h"
#include "runner/grammars/Grammar.h"

#include <QRegularExpression>

namespace glovebox {

namespace {

/// The length of the JSON object at the start of `text`, whose strings may hold anything.
qsizetype objectLength(QStringView text)
{
    int depth = 0;
    bool isInString = false;
    for (qsizetype at = 0; at < text.size(); ++at) {
        if (text[at] == '\\')
            ++at;
        else if (text[at] == '"')
            isInString = !isInString;
        else if (!isInString && text[at] == '{')
            ++depth;
        else if (!isInString && text[at] == '}' && --depth == 0)
            return at + 1;
    }
    return text.size();
}

/// Takes one call from the start of `rest`, as its `name` and `arguments`.
Result<QJsonObject> takeToolCall(QString &rest)
{
    if (rest.startsWith('{')) {
        const qsizetype length = objectLength(rest);
        return parseJsonObject(std::exchange(rest, rest.sliced(length)).first(length).toUtf8());
    }
    constexpr auto dotTakesAll = QRegularExpression::DotMatchesEverythingOption;
    static const QRegularExpression function(R"(\A<function=([^>]*)>(.*?)(</function>|\z))", dotTakesAll);
    static const QRegularExpression parameter(R"(<parameter=(\w+)>\n?(.*?)\n?</parameter>)", dotTakesAll);
    const QRegularExpressionMatch call = function.match(rest);
    if (!call.hasMatch())
        return badInput("A tool call is a JSON object with \"name\" and \"arguments\".");
    if (!call.captured(2).remove(parameter).remove("</tool_call>").trimmed().isEmpty())
        return badInput("Each value belongs between <parameter=NAME> and </parameter>.");
    QJsonObject arguments;
    for (const QRegularExpressionMatch &given : parameter.globalMatch(call.captured(2)))
        arguments[given.captured(1)] = given.captured(2);
    rest = rest.sliced(call.capturedEnd());
    return QJsonObject{{"name", call.captured(1)}, {"arguments", arguments}};
}

Result<QJsonObject> qwenKeys(const Fields &arguments)
{
    const QString field = arguments.either("keys", "text");
    QStringList keys = arguments.texts(field).value_or(QStringList());
    if (keys.isEmpty()) {
        GB_LET(keys.emplace_back(), arguments.text(field));
    }
    static const QRegularExpression strayMarks(R"(\A[\["' ]+(?=\w)|(?<=\w)[\]"' ]+\z)");
    for (QString &key : keys) {
        key.remove(strayMarks);
        // In a chord, a capital is the key's name and asks for no Shift.
        if (keys.size() > 1 && key.size() == 1)
            key = key.toLower();
    }
    return QJsonObject{{"action", "key"}, {"text", keys.join('+')}};
}

Result<QJsonObject> qwenAction(const QString &action, const Fields &arguments, const Space &space)
{
    QJsonObject input{{"action", action}};
    if (action == "key")
        return qwenKeys(arguments);
    if (arguments.isFilled("keys"))
        return badInput("%1 takes no \"keys\".", action);
    if (action == "wait") {
        GB_LET(input["duration"], arguments.number("time", 1));
        return input;
    }
    if (action.endsWith("scroll")) {
        // The unit is not agreed: some mean notches, and some pixels.
        constexpr double maxPlausibleNotches = 30;
        GB_LET(const double amount, arguments.number("pixels"));
        GB_LET(const int notches, notchesFor(std::abs(amount) <= maxPlausibleNotches ? 100 * amount : amount));
        input = wheelAction(notches, action == "hscroll");
    }
    if (arguments.isFilled("coordinate")) {
        GB_LET(const QPointF point, arguments.point("coordinate"));
        GB_LET(input["coordinate"], space.pixelOf(point));
    }
    // On a click, it names keys to hold.
    if (action == "type" || arguments.isFilled("text")) {
        GB_LET(input["text"], arguments.text("text"));
    }
    return input;
}

Result<> addQwenCall(const QJsonObject &call, const Space &space, Reply &reply)
{
    static const QStringList actions{"key",         "type",         "mouse_move",   "left_click",   "left_click_drag",
                                     "right_click", "middle_click", "double_click", "triple_click", "scroll",
                                     "hscroll",     "wait",         "screenshot",   "terminate",    "answer"};
    GB_TRY(Fields(call).choice("name", {"computer_use", "computer"}));
    GB_LET(const QJsonObject given, Fields(call).object("arguments"));
    const Fields arguments(given);
    static const QStringList known{"action", "type", "keys", "text", "coordinate", "pixels", "time", "status"};
    GB_TRY(arguments.refuseUnread(known, given.keys()));
    GB_LET(const QString action, arguments.choice(arguments.either("action", "type"), actions));
    if (action == "terminate" || action == "answer") {
        reply.kind = arguments.text("status", "") == QString("failure") ? Reply::Kind::GivesUp : Reply::Kind::Answers;
        if (arguments.isFilled("text")) {
            GB_LET(reply.words, arguments.text("text"));
        }
        return {};
    }
    GB_LET(const QJsonObject input, qwenAction(action, arguments, space));
    reply.calls += input;
    return {};
}

} // namespace

Result<Reply> readQwenReply(const QString &untrusted, Grammar &grammar)
{
    static const QRegularExpression opening(R"(<tool_call>\s*|^(?=\{\s*"name"|<function=))",
                                            QRegularExpression::MultilineOption);
    static const QRegularExpression label(R"(^Action: *)", QRegularExpression::MultilineOption);
    QString rest = untrusted;
    QRegularExpressionMatch next = opening.match(rest);
    if (!next.hasMatch() && untrusted.contains(label))
        return badInput("There is no <tool_call> in it.");
    Reply reply{.kind = next.hasMatch() ? Reply::Kind::Acts : Reply::Kind::Answers,
                .words = untrusted.left(next.capturedStart()).remove(label).trimmed()};
    while (next.hasMatch() && reply.kind == Reply::Kind::Acts && reply.calls.size() <= maxActionsInCall) {
        rest = rest.sliced(next.capturedEnd());
        GB_LET(const QJsonObject call, takeToolCall(rest));
        GB_TRY(addQwenCall(call, grammar.space, reply));
        next = opening.match(rest);
    }
    return reply;
}

} // namespace glovebox
