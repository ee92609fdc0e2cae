#include "approval/RequestDetails.h"

#include "base/Json.h"
#include "network/HostEntry.h"
#include "widgets/Banner.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"
#include "widgets/TextView.h"

#include <QJsonArray>

namespace glovebox {

void RequestDetails::addTo(QBoxLayout *body, const QJsonObject &approval)
{
    const QJsonObject details = approval["details"].toObject();
    if (approval["type"] == "connect") {
        addHosts(body, details);
        return;
    }
    if (approval["type"] == "request" && addHttpRequest(body, details))
        return;
    if (const QString text = approval["text"].toString(); !text.isEmpty())
        addText(body, "cardText", tr("Full text"), text);
}

void RequestDetails::addText(QBoxLayout *body, const QString &objectName, const QString &heading,
                             const QString &untrusted)
{
    body->addWidget(section(heading, new TextView(objectName, heading, UntrustedText(untrusted))));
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
    body->addWidget(section(tr("Hosts"), named(new Label(hosts.join('\n'), TextStyle::Code), "cardHosts")));
    const QString scope =
        details["offers_sites"].toBool()
            ? tr("Allowing the site opens every host of %1 for as long as this sandbox runs.").arg(sites.join(", "))
            : tr("They stay open for as long as this sandbox runs.");
    body->addWidget(named(
        new Label(scope + ' ' + tr("You can revoke that under Network."), TextStyle::Body, Tone::Muted), "cardScope"));
}

bool RequestDetails::addHttpRequest(QBoxLayout *body, const QJsonObject &details)
{
    QStringList cautions;
    if (details["may_have_happened"].toBool())
        cautions += tr("This may already have happened: the same request was sent before, and got no answer.");
    if (details["websocket"].toBool())
        cautions += tr("This opens a WebSocket. What is sent through it later will not be held.");
    if (const QString omitted = details["omitted"].toString(); !omitted.isEmpty())
        cautions += omitted;
    if (!cautions.isEmpty()) {
        auto *caution = new Banner("cardCaution", Banner::Shape::Box);
        body->addWidget(caution);
        caution->say(cautions.join('\n'), Tone::Warning);
    }

    constexpr qsizetype mostFields = 40;
    constexpr qsizetype longestField = 600;
    const QJsonArray fields = details["fields"].toArray();
    const auto isLong = [](const auto &field) { return toJson(field.toObject()).size() > longestField; };
    if (fields.size() > mostFields || std::any_of(fields.begin(), fields.end(), isLong))
        return false;

    addText(body, "cardUrl", tr("Destination"), details["method"].toString() + ' ' + details["url"].toString());
    if (fields.isEmpty())
        return true;
    QBoxLayout *list = column({}, 6, {10, 9, 10, 9});
    for (const auto &field : fields) {
        const bool isFile = field.toObject().contains("file");
        auto *name = new Label(visibleText(field[u"name"].toString()), TextStyle::Body, Tone::Muted);
        auto *value = isFile ? new Label(tr("The file %1").arg(visibleText(field[u"file"].toString())))
                             : new Label(visibleText(field[u"value"].toString()), TextStyle::Strong);
        for (Label *label : {name, value}) {
            label->setAlignment(Qt::AlignTop);
            label->setSizePolicy({QSizePolicy::Ignored, QSizePolicy::Preferred});
            label->setWordWrap(true);
        }
        list->addLayout(row({{name, 2}, {value, 3}}));
    }
    body->addWidget(section(tr("What it sends"), panel("cardFields", list)));
    return true;
}

} // namespace glovebox
