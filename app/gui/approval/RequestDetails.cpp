#include "approval/RequestDetails.h"

#include "card/CardWords.h"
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
    const CardWords words(approval);
    if (approval["type"] == "connect") {
        addHosts(body, words);
        return;
    }
    if (const CardLine cautions = words.cautions(); !cautions.text.isEmpty()) {
        auto *caution = new Banner(cautions.name, Banner::Shape::Box);
        body->addWidget(caution);
        caution->say(cautions.text, Tone::Warning);
    }
    if (const QJsonArray fields = approval["details"][u"fields"].toArray(); !fields.isEmpty())
        body->addWidget(new FieldList("cardFields", SentFields::of(fields)));
    for (const CardLine &line : {words.address(), words.fullText()}) {
        if (!line.text.isEmpty())
            body->addWidget(textSection(line.name, line.heading, line.text));
    }
}

void RequestDetails::addHosts(QBoxLayout *body, const CardWords &words)
{
    const CardLine hosts = words.hosts();
    const CardLine scope = words.scopeOfHosts();
    body->addWidget(
        section(hosts.heading, labelOrPages(hosts.name, hosts.heading, hosts.text, TextStyle::Code, Tone::Plain)));
    body->addWidget(labelOrPages(scope.name, scope.heading, scope.text + ' ' + tr("You can revoke that under Network."),
                                 TextStyle::Body, Tone::Muted));
}

} // namespace glovebox
