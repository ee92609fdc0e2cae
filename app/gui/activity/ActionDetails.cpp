#include "activity/ActionDetails.h"

#include "activity/Remark.h"
#include "base/Async.h"
#include "base/Units.h"
#include "models/Model.h"
#include "record/EventKind.h"
#include "widgets/DetailPane.h"
#include "widgets/Parts.h"
#include "widgets/TextView.h"

#include <QJsonArray>

namespace glovebox {

void ActionDetails::addTo(QBoxLayout *content, const ActionEntry &entry)
{
    const auto addFact = [content](const QString &name, const QString &value) {
        constexpr qsizetype maxFactLength = 2000;
        if (!value.isEmpty())
            content->addLayout(fact(name, elided(value, maxFactLength)));
    };
    const auto addText = [content](const QString &objectName, const QString &heading, const QJsonValue &text,
                                   TextStyle style = TextStyle::Code) {
        if (!text.toString().isEmpty())
            content->addWidget(textSection(objectName, heading, text.toString(), style));
    };

    const QJsonObject &event = entry.event;
    if (const auto remark = Remark::of(event))
        addFact(tr("Event"), remark->text);
    else if (event["text"].toString().isEmpty())
        addFact(EventKind::of(event) == EventKind::Action ? tr("Action") : tr("Event"),
                event["summary"].toString(event["message"].toString()));
    addText("actionUrl", tr("Address"), event["url"]);
    addText("actionText", entry.isClaim() ? tr("Its claim, not verified") : tr("Text"), event["text"]);
    addText("actionCommand", tr("Command"), event["command"]);
    addText("actionFiles", tr("Files"), event["files"]);
    addText("actionLeftOut", tr("Left out"), event["left_out"]);
    addFact(tr("Target"), event["unreadable"].toBool() ? tr("It could not be read") : event["label"].toString());
    addFact(tr("Time"), entry.timeCell().text);
    addFact(tr("Redacted"), event["redacted"].toBool() ? tr("Something was removed from this event") : QString());
    addFact(tr("Model"), event["model"].toString());
    addFact(tr("Used"), describeUsage(event));
    addFact(tr("By"), event["by"].toString());
    if (!entry.isClaim()) {
        const QString verdict = entry.verdictCell().text;
        const QString by = entry.decision["by"].toString();
        const QString outcome = entry.outcomeCell().text;
        const Milliseconds took(entry.result["ms"].toInteger());
        addFact(tr("Verdict"),
                by.isEmpty() || entry.decision["state"] == "pending" ? verdict : tr("%1 by %2").arg(verdict, by));
        if (entry.wasDecidedByStandIn())
            addFact(tr("Stand-in"), tr("An evaluation's rule decided this, not a person"));
        if (const QString device = entry.decision["signature"][u"device"].toString(); !device.isEmpty())
            addFact(tr("Signed"), tr("With the passkey %1").arg(device));
        QStringList earlier;
        for (const QJsonValue signer : entry.decision["earlier_signers"].toArray())
            earlier += tr("%1, with the passkey %2").arg(signer["person"].toString(), signer["device"].toString());
        addFact(tr("Yes before"), earlier.join("; "));
        addFact(tr("Rule"), entry.verdict["rule"].toString());
        addFact(tr("Why"), entry.verdict["reason"].toString());
        addFact(tr("Note"), entry.decision["note"].toString());
        addFact(tr("Outcome"), took > 0ms ? tr("%1, after %2").arg(outcome, describeDuration(took)) : outcome);
    }
    addText("actionAround", tr("The text round the target"), event["around"], TextStyle::Body);
    addText("actionClaim", tr("The agent's reason, not verified"), event["claim"]);
    addText("actionResult", tr("Result"), entry.result["text"]);
}

} // namespace glovebox
