#include "cdp/CdpMessage.h"

#include "base/Json.h"
#include "base/Units.h"

#include <QJsonDocument>
#include <QRegularExpression>

namespace glovebox {

namespace {

CdpMessage inSession(const QString &session, QJsonObject json)
{
    if (!session.isEmpty())
        json["sessionId"] = session;
    return CdpMessage::of(json);
}

} // namespace

Result<CdpMessage> CdpMessage::parse(const QByteArray &untrusted)
{
    // A page's tree is deeper than parseJson() allows. Qt has a limit of its own.
    QJsonParseError error;
    const QJsonDocument document = QJsonDocument::fromJson(untrusted, &error);
    if (error.error != QJsonParseError::NoError)
        return badInput("Malformed JSON at byte %1: %2.", error.offset, error.errorString());
    if (!document.isObject())
        return badInput("A CDP message is a JSON object.");
    return CdpMessage{document.object(), untrusted};
}

CdpMessage CdpMessage::of(const QJsonObject &json)
{
    return {json, toJson(json)};
}

CdpMessage CdpMessage::command(const Key &key, const QString &method, const QJsonObject &params)
{
    return inSession(key.first, {{"id", key.second}, {"method", method}, {"params", params}});
}

Result<> CdpMessage::checkCommand() const
{
    constexpr qsizetype maxSessionLength = 100;
    static const QRegularExpression methodName(R"(\A[A-Za-z0-9]{1,50}\.[A-Za-z0-9]{1,80}\z)");
    if (json["id"].toInt(lowestClientId - 1) < lowestClientId)
        return badInput("A command's \"id\" is a 32-bit integer of at least %1.", lowestClientId);
    if (!method().contains(methodName) || session().size() > maxSessionLength)
        return badInput("A command has a \"method\" such as \"Page.navigate\", and may have a short \"sessionId\".");
    // Each opens a second way to the browser, on which nothing would be judged or logged.
    if (method() == "Target.sendMessageToTarget" || method() == "Target.exposeDevToolsProtocol")
        return badInput("%1 is not passed on. Attach with \"flatten\", and use the \"sessionId\".", method());
    return {};
}

CdpMessage CdpMessage::withParams(const QJsonObject &params) const
{
    QJsonObject changed = json;
    changed["params"] = params;
    return of(changed);
}

CdpMessage CdpMessage::refusal(const QString &why) const
{
    constexpr int serverError = -32000;
    // Playwright takes any other failure of a script for a navigation, hides the reason and may try again.
    if (method() == "Runtime.evaluate" || method() == "Runtime.callFunctionOn") {
        const QJsonObject error{
            {"type", "object"}, {"subtype", "error"}, {"className", "Error"}, {"description", "Error: " + why}};
        const QJsonObject thrown{
            {"exceptionId", 0}, {"text", why}, {"lineNumber", 0}, {"columnNumber", 0}, {"exception", error}};
        return inSession(
            session(), {{"id", json["id"]}, {"result", QJsonObject{{"result", error}, {"exceptionDetails", thrown}}}});
    }
    return inSession(session(), {{"id", json["id"]}, {"error", QJsonObject{{"code", serverError}, {"message", why}}}});
}

Outcome CdpMessage::outcome() const
{
    constexpr qsizetype maxTextLength = 4 * KiB;
    const QJsonValue result = json["result"];
    const QJsonValue thrown = result["exceptionDetails"];
    for (const QJsonValue &problem :
         {json["error"]["message"], result["errorText"], thrown["exception"]["description"], thrown["text"]}) {
        if (!problem.toString().isEmpty())
            return {Outcome::Status::Failed, elided(problem.toString(), maxTextLength)};
    }
    const QJsonValue value = result["result"]["value"];
    if (value.isUndefined() || value == QJsonObject{{"v", "undefined"}})
        return {};
    return {.text = elided(value.isString() ? value.toString() : QString(toJson(value)), maxTextLength)};
}

} // namespace glovebox
