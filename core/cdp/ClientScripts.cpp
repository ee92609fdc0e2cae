#include "cdp/ClientScripts.h"

#include "base/Json.h"
#include "base/Units.h"
#include "cdp/Downloads.h"

#include <QJsonDocument>
#include <QRegularExpression>

namespace glovebox {

namespace {

/// Playwright writes a list as ["a", item...] and an object as ["o", key, value...]. Before its version 1.66, they were
/// {"a": [item...]} and {"o": [{"k": key, "v": value}...]}.
QJsonValue withoutTags(const QJsonValue &tagged)
{
    const bool isFlat = tagged.isArray();
    const bool isList = isFlat ? tagged[0] == "a" : tagged["a"].isArray();
    if (!isList && !(isFlat ? tagged[0] == "o" : tagged["o"].isArray()))
        return tagged["v"].isString() && tagged.toObject().size() == 1 ? QJsonValue() : tagged;
    const QJsonArray items = (isFlat ? tagged : tagged[isList ? "a" : "o"]).toArray();
    QJsonArray list;
    QVariantMap members;
    for (qsizetype index = isFlat ? 1 : 0; index < items.size(); ++index) {
        const QJsonValue item = items[index];
        if (isList)
            list.append(withoutTags(item));
        else if (isFlat)
            members[item.toString()] = withoutTags(items.at(++index));
        else
            members[item["k"].toString()] = withoutTags(item["v"]);
    }
    return isList ? QJsonValue(list) : QJsonObject::fromVariantMap(members);
}

/// Only an exact wrapping is taken off, so that no code is left out.
bool unwrapPlaywrightCall(ClientScript &script)
{
    static const QString start = "(utilityScript, ...handles) => utilityScript.evaluate(";
    static const QString finish = ", handles)";
    QJsonValue source;
    QJsonArray arguments;
    if (script.source == "(utilityScript, ...args) => utilityScript.evaluate(...args)") {
        constexpr qsizetype firstArgument = 5;
        source = script.arguments.at(3);
        for (qsizetype index = firstArgument; index < script.arguments.size(); ++index)
            arguments.append(script.arguments.at(index));
    } else if (script.source.startsWith(start) && script.source.endsWith(finish)) {
        const QByteArray inner = script.source.sliced(start.size()).chopped(finish.size()).toUtf8();
        const QJsonArray parts = QJsonDocument::fromJson('[' + inner + ']').array();
        source = parts.at(2);
        arguments = parts.at(3).toArray();
    }
    if (!source.isString())
        return false;
    script = {source.toString()};
    for (const QJsonValue argument : std::as_const(arguments))
        script.arguments.append(withoutTags(argument));
    return true;
}

bool isPlaywrightsOwn(const QString &source)
{
    static const QRegularExpression start(
        R"(\A\s*(async )?\(\[?injected|\A[\s(){=>]*(const module = \{\};|globalThis\['__playwright__binding__))"
        R"(|\A\((h|r)\) => (h\.(result|abort\(\)|stop\(\))\z|r\.element\z|\(\{ log: r\.log,))");
    return source.left(KiB).contains(start);
}

/// Takes off the last line, in which Puppeteer names the caller.
QString takeCaller(QString &source)
{
    static const QRegularExpression note(R"((\A|\n)//# sourceURL=pptr:([!-~]*)\s*\z)");
    const qsizetype tail = std::max<qsizetype>(source.size() - 4 * KiB, 0);
    const QRegularExpressionMatch match = note.match(source, tail);
    if (match.hasMatch())
        source.truncate(match.capturedStart());
    return match.captured(2);
}

void visitValues(const QJsonValue &value, const std::function<void(const QJsonValue &)> &visit)
{
    visit(value);
    for (const QJsonValue item : value.toArray())
        visitValues(item, visit);
    for (const QJsonValue member : value.toObject())
        visitValues(member, visit);
}

QString textsIn(const QJsonValue &value)
{
    QStringList texts;
    visitValues(value, [&texts](const QJsonValue &one) {
        if (one.isString() || one["index"].isDouble())
            texts += one.toString(formatted("option %1", one["index"].toInt() + 1));
    });
    return inQuotes(texts.join(", "));
}

} // namespace

std::optional<ClientScript> ClientScript::of(const CdpMessage &command)
{
    static const QMap<QString, QString> sourceKeys{{"Runtime.evaluate", "expression"},
                                                   {"Runtime.callFunctionOn", "functionDeclaration"},
                                                   {"Runtime.compileScript", "expression"},
                                                   {"Debugger.evaluateOnCallFrame", "expression"},
                                                   {"Debugger.setScriptSource", "scriptSource"},
                                                   {"Page.addScriptToEvaluateOnLoad", "scriptSource"},
                                                   {"Page.addScriptToEvaluateOnNewDocument", "source"}};
    if (!sourceKeys.contains(command.method()))
        return std::nullopt;
    const QJsonObject params = command.params();
    ClientScript script{params[sourceKeys[command.method()]].toString()};
    for (const QJsonValue argument : params["arguments"].toArray())
        script.arguments.append(argument.toObject().contains("value") ? argument["value"] : QJsonValue());
    const QString caller = unwrapPlaywrightCall(script) ? QString() : takeCaller(script.source);
    script.isLibraryCode = script.source.isEmpty() || caller == "internal" || caller.contains("%2Fpuppeteer-core%2F") ||
                           isPlaywrightsOwn(script.source);
    return script;
}

QString ClientScript::text() const
{
    constexpr qsizetype maxLength = 960 * KiB;
    const bool hasArguments =
        std::any_of(arguments.begin(), arguments.end(), [](const auto &one) { return !one.isNull(); });
    return elided(source, maxLength) + (hasArguments ? "\n// Arguments: " + elided(toJson(arguments), maxLength) : "");
}

QString ClientScript::phrase() const
{
    // Playwright's MCP server passes the model's script to one of its own.
    const QJsonValue passed = arguments.isEmpty() ? QJsonValue() : arguments.last();
    const bool isPassedOn = source.contains("eval(`(${expr})`)") && passed.isString();
    return "run the script " + inQuotes((isPassedOn ? passed.toString() : source).left(4 * KiB).simplified());
}

QString ClientScript::inputPhrase() const
{
    // Fields for these are set by the script itself. Into others, the text is typed next.
    static const QRegularExpression dateOrColour(R"(\A(\d{4}-W?\d\d[-\dT:]*|\d\d:\d\d[:\d]*|#[0-9a-f]{6})\z)");
    const QJsonValue options = arguments.at(0)[2];
    if (source.contains("return injected.selectOptions(node"))
        return "select " + textsIn(options["optionsToSelect"]);
    if (source.contains("const values = new Set(vals)"))
        return "select " + textsIn(arguments.at(1));
    if (source.contains("return injected.fill(node") && options["value"].toString().contains(dateOrColour))
        return "fill in " + textsIn(options["value"]);
    const QJsonValue task = arguments.at(1)["arg"];
    if (task["callbackText"].toString().contains(".dispatchEvent("))
        return "send the page the event " + textsIn(task["taskData"]["type"]);
    return {};
}

std::vector<gesture::Carry> ClientScript::uploads() const
{
    std::vector<gesture::Carry> files;
    visitValues(arguments, [&files](const QJsonValue &one) {
        if (one["name"].isString() && one["buffer"].isString()) {
            files.push_back({UntrustedText(plainFileName(one["name"].toString())),
                             QByteArray::fromBase64(one["buffer"].toString().toLatin1())});
        }
    });
    return files;
}

} // namespace glovebox
