#include "TerminalCard.h"

#include "Output.h"
#include "base/Json.h"
#include "base/Units.h"
#include "writes/SentFields.h"

namespace glovebox {

namespace {

void printCardLine(const QString &name, const QString &untrusted)
{
    if (!untrusted.isEmpty())
        printLine("  " + name.leftJustified(9) + visibleText(untrusted));
}

void printHttpRequest(const QJsonObject &details)
{
    for (const auto &origin : details["origins"].toArray()) {
        printCardLine("Origin", origin[u"text"].toString());
        printCardLine({}, formatted("event %1 of session %2  %3", origin[u"event"].toInteger(),
                                    origin[u"session"].toString(), origin[u"url"].toString())
                              .trimmed());
    }
    const SentFields fields = SentFields::of(details["fields"].toArray());
    for (const SentField &field : fields.shown)
        printCardLine(field.wasTyped ? "Typed" : "Field", field.line());
    if (!fields.folded.isEmpty())
        printCardLine("Folded", formatted("%1 empty or a form's token; --json has them", fields.folded.size()));
    printCardLine("Left out", details["omitted"].toString());
    printCardLine("Request", details["method"].toString() + ' ' + details["url"].toString());
    if (details["may_have_happened"].toBool())
        printCardLine("Caution",
                      "The same request was sent before and got no answer, so it may already have happened.");
    if (details["websocket"].toBool() && !details.contains("covers"))
        printCardLine("Caution", "This opens a WebSocket. What is sent through it later will not be held.");
}

void printOffers(const QJsonObject &request)
{
    const QStringList offers = toStringList(request["offers"]);
    const auto offer = [&request](const QString &option, const QString &meaning) {
        printCardLine({}, formatted("approve %1 %2  %3", request["id"].toString(), option.leftJustified(11), meaning));
    };
    if (offers.isEmpty())
        return;
    printLine("  Choices");
    offer({}, request["type"] == "connect" ? "ask before changes" : "this one");
    if (offers.contains("read_only"))
        offer("--read-only", "refuse every change");
    if (offers.contains("shape"))
        offer("--like", "requests like this one here: " + request["details"][u"shape"].toString());
    if (offers.contains("trust"))
        offer("--trust", "allow changes on the site; risky ones, such as paying or deleting, still ask");
}

} // namespace

QString signersOf(const QJsonObject &request)
{
    const QStringList names = toStringList(request["approved_by"]);
    return names.isEmpty() ? "nobody" : visibleText(names.join(", "));
}

void printRequest(const QJsonObject &request)
{
    const QJsonObject details = request["details"].toObject();
    const QString summary = request["summary"].toString();
    const QString headline = request["headline"].toString(summary);
    const bool isHttpRequest = details.contains("url");
    printLine(formatted("%1  %2", request["id"].toString(), visibleText(headline)));
    printCardLine("Expires", "in " + describeDuration(std::chrono::milliseconds(request["expires_in_ms"].toInteger())));
    if (request.contains("needs")) {
        printCardLine("Needs",
                      formatted("the signed approval of %1, on the approvers' page", request["needs"].toString()));
        printCardLine("So far", signersOf(request));
    }
    printCardLine("Again", request["again"].toString());
    printCardLine("Follows", request["follows"].toString());
    printCardLine("Cause", details["cause"].toString());
    if (summary != headline && !isHttpRequest)
        printCardLine("Action", summary);
    if (isHttpRequest) {
        printHttpRequest(details);
    } else if (details.isEmpty()) {
        printCardLine("Text", request["text"].toString());
    } else {
        for (const QString &line : request["text"].toString().split('\n'))
            printCardLine({}, line);
    }
    printCardLine("Covers", details["covers"].toString());
    printCardLine("Near it", request["target"][u"around"].toString().replace('\n', " | "));
    printCardLine("Sandbox", request["sandbox"].toString());
    printCardLine("Rule", formatted("%1  %2", request["rule"].toString(), request["reason"].toString()).trimmed());
    printCardLine("Task", request["task"].toString());
    for (const auto &claim : request["claims"].toArray()) {
        printCardLine("Claim",
                      formatted("the agent's %1: %2", claim[u"subject"].toString(), claim[u"text"].toString()));
    }
    printOffers(request);
}

} // namespace glovebox
