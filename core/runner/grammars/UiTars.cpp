// UI-TARS's "Thought:" and "Action:". Its calls look like Python, but their texts are often not escaped.

#include "action/Fields.h"
#include "runner/grammars/Grammar.h"

#include <QRegularExpression>

namespace glovebox {

namespace {

constexpr auto uiTarsNames =
    "click|left_single|left_double|right_single|hover|drag|select|hotkey|press|keydown|release|"
    "keyup|type|scroll|wait|finished|call_user";

/// It is taught only these escapes, so the backslashes of C:\temp stay.
QString withoutBackslashes(const QString &written)
{
    QStringList parts = written.split(R"(\\)");
    return parts.replaceInStrings(R"(\n)", "\n")
        .replaceInStrings(R"(\')", "'")
        .replaceInStrings(R"(\")", "\"")
        .join('\\');
}

/// A content runs to the call's last quote, and any other value to the next one.
Result<QJsonObject> uiTarsArguments(const QString &name, const QString &written)
{
    constexpr auto dotTakesAll = QRegularExpression::DotMatchesEverythingOption;
    static const QRegularExpression content(R"(\A\s*content\s*=\s*(['"])(.*)\1\s*\)?\z)", dotTakesAll);
    static const QRegularExpression argument(R"((\w+)\s*=\s*(['"])(.+?)\2,?)", dotTakesAll);
    static const QRegularExpression runOn(formatted(R"(['"]\)\s+(Action:\s*)?(%1)\(|['"],\s*\w+=['"])", uiTarsNames));
    if (name == "type" && written.contains(runOn))
        return badInput("type takes only a content, and a blank line must come before another call.");
    if (const auto whole = content.match(written); whole.hasMatch())
        return QJsonObject{{"content", withoutBackslashes(whole.captured(2))}};
    QJsonObject arguments;
    for (const QRegularExpressionMatch &given : argument.globalMatch(written))
        arguments[given.captured(1).replace("point", "box").replace(QRegularExpression("^box"), "start_box")] =
            given.captured(3);
    if (!QString(written).remove(argument).remove(')').trimmed().isEmpty())
        return badInput("The arguments of %1 must each be a name and a value in single quotes.", name);
    return arguments;
}

/// A point, or the middle of a box.
Result<QJsonArray> uiTarsPoint(const Fields &arguments, const QString &name, const Space &space)
{
    static const QRegularExpression number(R"(-?\d+(\.\d+)?)");
    GB_LET(const QString written, arguments.text(name));
    QList<double> numbers;
    for (const QRegularExpressionMatch &found : number.globalMatch(written))
        numbers += found.captured().toDouble();
    if (numbers.size() != 2 && numbers.size() != 4)
        return badInput("%1 must be a point, such as '(100,200)'.", name);
    return space.pixelOf((QPointF(numbers[0], numbers[1]) + QPointF(numbers.last(2)[0], numbers.last())) / 2);
}

Result<QJsonObject> uiTarsKeys(const QString &name, const Fields &arguments)
{
    static const QRegularExpression twoWords(R"(\b(page|arrow) (?=up|down|left|right))");
    static const QStringList modifiers{"ctrl", "control", "shift", "alt", "meta", "super", "win", "cmd"};
    GB_LET(const QString written, arguments.text(arguments.either("key", "hotkey")));
    const QString chord = written.toLower().replace(twoWords, "\\1").split(' ', Qt::SkipEmptyParts).join('+');
    // The model seldom releases what it has pressed, and another key would then repeat without end.
    const bool staysDown = name == "keydown" || (name == "press" && modifiers.contains(chord));
    const char *action = staysDown ? "key_down" : name == "release" || name == "keyup" ? "key_up" : "key";
    return QJsonObject{{"action", action}, {"text", chord}};
}

Result<QJsonObject> uiTarsAction(const QString &name, const Fields &arguments, const Space &space)
{
    static const QMap<QString, QString> pointing{{"click", "left_click"},
                                                 {"left_single", "left_click"},
                                                 {"left_double", "double_click"},
                                                 {"right_single", "right_click"},
                                                 {"hover", "mouse_move"}};
    QJsonObject input{{"action", pointing.value(name, name)}};
    if (pointing.contains(name)) {
        GB_LET(input["coordinate"], uiTarsPoint(arguments, "start_box", space));
    } else if (name == "drag" || name == "select") {
        input["action"] = "left_click_drag";
        GB_LET(input["start_coordinate"], uiTarsPoint(arguments, "start_box", space));
        GB_LET(input["coordinate"], uiTarsPoint(arguments, "end_box", space));
    } else if (name == "scroll") {
        input["scroll_amount"] = 5;
        GB_LET(input["scroll_direction"], arguments.choice("direction", {"up", "down", "left", "right"}));
        if (arguments.has("start_box")) {
            GB_LET(input["coordinate"], uiTarsPoint(arguments, "start_box", space));
        }
    } else if (name == "type") {
        GB_LET(input["text"], arguments.text("content"));
    } else if (name == "wait") {
        input["duration"] = 5;
    } else {
        return uiTarsKeys(name, arguments);
    }
    return input;
}

} // namespace

Result<Reply> readUiTarsReply(const QString &untrusted, Grammar &grammar)
{
    static const QString callAhead = formatted(R"((?=(%1)\())", uiTarsNames);
    // The first one that starts a line, since a text that is typed may have others.
    static const QRegularExpression heading(R"((\A|^Action[:\x{ff1a}])\s*)" + callAhead,
                                            QRegularExpression::MultilineOption);
    static const QRegularExpression headingInLine(R"(Action[:\x{ff1a}]\s*)" + callAhead);
    static const QRegularExpression gap(R"((?<=\))\n\n+)" + callAhead);
    static const QRegularExpression labels("(Thought|Reflection|Action_Summary): *");
    static const QRegularExpression wrapping(R"(\A```\w*\s*|\s*(```|\[EOS\])\s*\z)");

    const QString text = QString(untrusted).remove(wrapping);
    const auto found = text.contains(heading) ? heading.match(text) : headingInLine.match(text);
    if (!found.hasMatch())
        return badInput("There is no \"Action:\" with one of the listed calls in it.");
    Reply reply{.kind = Reply::Kind::Acts, .words = text.first(found.capturedStart()).remove(labels).trimmed()};
    for (const QString &call : text.sliced(found.capturedEnd()).trimmed().split(gap)) {
        const QString name = call.section('(', 0, 0);
        GB_LET(const QJsonObject arguments, uiTarsArguments(name, call.section('(', 1)));
        if (name == "finished" || name == "call_user") {
            reply.kind = name == "finished" ? Reply::Kind::Answers : Reply::Kind::Asks;
            if (const QString answer = arguments["content"].toString(); !answer.isEmpty())
                reply.words = answer;
            break;
        }
        GB_LET(const QJsonObject input, uiTarsAction(name, Fields(arguments), grammar.space));
        reply.calls += input;
    }
    return reply;
}

} // namespace glovebox
