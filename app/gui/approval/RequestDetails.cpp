#include "approval/RequestDetails.h"

#include "network/HostEntry.h"
#include "widgets/Banner.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"
#include "widgets/TextView.h"
#include "writes/FieldList.h"
#include "writes/SentFields.h"

#include <QJsonArray>

namespace glovebox {

namespace {

/// A label lays out all of its text at once, and a host may send megabytes. An engine's longest list fits a label.
QWidget *labelOrPages(const QString &objectName, const QString &heading, const QString &text, TextStyle style,
                      Tone tone)
{
    constexpr qsizetype maxInLabelLength = 16'000;
    if (text.size() > maxInLabelLength)
        return new TextView(objectName, heading, UntrustedText(text), TextStyle::Body);
    return named(new Label(text, style, tone), objectName);
}

} // namespace

void RequestDetails::addTo(QBoxLayout *body, const QJsonObject &approval)
{
    const QJsonObject details = approval["details"].toObject();
    if (approval["type"] == "connect")
        addHosts(body, details);
    else if (details.contains("url"))
        addHttpRequest(body, details);
    else if (const QString text = approval["text"].toString(); !text.isEmpty())
        body->addWidget(textSection("cardText", tr("Full text"), text));
}

void RequestDetails::addHosts(QBoxLayout *body, const QJsonObject &details)
{
    QStringList hosts;
    QStringList sites;
    for (const auto &host : details["hosts"].toArray()) {
        hosts += HostEntry{host.toObject()}.name();
        sites += visibleText(host[u"site"].toString());
    }
    sites.removeDuplicates();
    sites.removeAll("");
    body->addWidget(
        section(tr("Hosts"), labelOrPages("cardHosts", tr("Hosts"), hosts.join('\n'), TextStyle::Code, Tone::Plain)));
    const QString scope =
        details["offers_sites"].toBool()
            ? tr("Allowing the site opens every host of %1 for as long as this sandbox runs.").arg(sites.join(", "))
            : tr("They stay open for as long as this sandbox runs.");
    body->addWidget(labelOrPages("cardScope", tr("What is allowed"),
                                 scope + ' ' + tr("You can revoke that under Network."), TextStyle::Body, Tone::Muted));
}

void RequestDetails::addHttpRequest(QBoxLayout *body, const QJsonObject &details)
{
    QStringList cautions;
    if (details["may_have_happened"].toBool())
        cautions += tr("This may already have happened: the same request was sent before, and got no answer.");
    if (details["websocket"].toBool() && !details.contains("covers"))
        cautions += tr("This opens a WebSocket. What is sent through it later will not be held.");
    if (const QString omitted = details["omitted"].toString(); !omitted.isEmpty())
        cautions += omitted;
    if (!cautions.isEmpty()) {
        auto *caution = new Banner("cardCaution", Banner::Shape::Box);
        body->addWidget(caution);
        caution->say(cautions.join('\n'), Tone::Warning);
    }

    if (const QJsonArray fields = details["fields"].toArray(); !fields.isEmpty())
        body->addWidget(new FieldList("cardFields", SentFields::of(fields)));
    body->addWidget(
        textSection("cardUrl", tr("Address"), details["method"].toString() + ' ' + details["url"].toString()));
}

} // namespace glovebox
