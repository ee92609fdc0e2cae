#include "approval/ApprovalCard.h"

#include "approval/CardChoices.h"
#include "approval/RequestDetails.h"
#include "approval/TargetPicture.h"
#include "base/Clock.h"
#include "base/Units.h"
#include "card/CardWords.h"
#include "engine/EngineLink.h"
#include "engine/HostIds.h"
#include "origins/OriginNotes.h"
#include "widgets/Banner.h"
#include "widgets/DetailPane.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"
#include "widgets/TextView.h"

#include <QJsonArray>
#include <QScrollArea>

namespace glovebox {

namespace {

QJsonObject substanceOf(QJsonObject approval)
{
    approval.remove("expires_in_ms");
    approval.remove("agent_waiting");
    approval.remove("approved_by");
    return approval;
}

} // namespace

QString headlineOf(const QJsonObject &approval)
{
    return CardWords(approval).headline();
}

QString originOf(const QJsonObject &approval)
{
    const QString sandbox = idOnHost(approval["sandbox"].toString());
    const QString host = approval["host"].toString();
    return visibleText(host.isEmpty() ? ApprovalCard::tr("Sandbox %1").arg(sandbox)
                                      : formatted(ApprovalCard::tr("Sandbox %1 on %2"), sandbox, host));
}

ApprovalCard::ApprovalCard(EngineLink &engine, const QJsonObject &approval, const QJsonObject &earlier, Powers powers)
    : m_engine(engine),
      m_approval(approval),
      m_powers(powers),
      m_timeLeft(named(new Label({}, TextStyle::Strong), "cardTimeLeft")),
      m_agentState(named(new Label({}, TextStyle::Small), "cardAgentState")),
      m_pictureSlot(column({})),
      m_choices(new CardChoices(approval, powers))
{
    named(this, "approvalCard", tr("Request for approval"));
    setLayout(column({{scrolling(makeBody(earlier)), 1}, m_choices}, 0));
    connect(m_choices, &CardChoices::chosen, this, &ApprovalCard::decide);
    connect(&m_tick, &QTimer::timeout, this, &ApprovalCard::showTimeLeft);
    m_tick.start(250ms);
    refresh(approval);
    loadPicture();
}

QLayout *ApprovalCard::makeBody(const QJsonObject &earlier)
{
    QBoxLayout *body = column({}, 12, {16, 14, 16, 14});
    auto *sentence = named(new Label(headlineOf(m_approval), TextStyle::Headline), "cardSummary");
    body->addLayout(column({sentence, column({m_timeLeft, m_agentState}, 2)}, 6));
    addNotices(body, earlier);
    addOrigins(body);
    const int top = body->count();
    const CardWords words(m_approval);
    if (const CardLine steps = words.steps(); !steps.text.isEmpty())
        body->addWidget(textSection(steps.name, steps.heading, steps.text));
    RequestDetails::addTo(body, m_approval);
    const bool pictureLeads = words.pictureLeads();
    body->insertLayout(pictureLeads ? top : body->count(), m_pictureSlot);
    if (const CardLine cause = words.cause(); !cause.text.isEmpty()) {
        auto *label = named(new Label(cause.text), cause.name);
        if (pictureLeads)
            m_pictureSlot->addWidget(label);
        else
            body->insertWidget(top, label);
    }
    body->addLayout(makeFacts());
    for (const CardLine &quotation : words.quotations())
        body->addWidget(textSection(quotation.name, quotation.heading, quotation.text, TextStyle::Body));
    body->addStretch(1);
    return body;
}

void ApprovalCard::addNotices(QBoxLayout *body, const QJsonObject &earlier)
{
    for (const CardLine &line : CardWords(m_approval).notices(earlier)) {
        auto *notice = new Banner(line.name, Banner::Shape::Box);
        body->addWidget(notice);
        notice->say(line.text, line.isWarning ? Tone::Warning : Tone::Muted);
    }
}

void ApprovalCard::addOrigins(QBoxLayout *body)
{
    const QJsonArray origins = m_approval["details"][u"origins"].toArray();
    if (origins.isEmpty())
        return;
    auto *notes = new OriginNotes(origins, [this](const QJsonObject &) { return m_powers == Powers::All; });
    connect(notes, &OriginNotes::momentWanted, this, [this](const QString &session, qint64 event) {
        const QString host = hostOfId(id());
        Q_EMIT momentWanted(host.isEmpty() ? session : session + '@' + host, event);
    });
    body->addWidget(notes);
}

QLayout *ApprovalCard::makeFacts() const
{
    // A label lays out all of its text at once, and a host may send megabytes.
    constexpr qsizetype maxFactLength = 4000;
    QBoxLayout *facts = column({}, 6);
    for (const CardLine &line : CardWords(m_approval).facts()) {
        if (line.text.size() > maxFactLength)
            facts->addWidget(textSection(line.name, line.heading, line.text, TextStyle::Body));
        else
            facts->addLayout(fact(line.heading, line.text, line.name));
    }
    return facts;
}

void ApprovalCard::loadPicture()
{
    m_engine.call("approval.picture", {{"id", id()}}, this, [this](const Result<Message> &answer) {
        if (!answer || !answer->blob.isEmpty())
            showPicture(answer ? QImage::fromData(answer->blob, "PNG") : QImage());
        m_choices->setComplete();
    });
}

void ApprovalCard::showPicture(const QImage &picture)
{
    if (picture.isNull()) {
        m_pictureSlot->addWidget(new Label(tr("The picture cannot be shown."), TextStyle::Body, Tone::Warning));
        return;
    }
    const QJsonObject target = m_approval["target"].toObject();
    // The close-up, and what the request sends, must stay in sight below it.
    const int tallest = std::clamp(window()->height() - 560, 90, 230);
    const auto arrangement =
        m_approval["type"] == "request" ? TargetPicture::Arrangement::SideBySide : TargetPicture::Arrangement::Stacked;
    auto *view = new TargetPicture(picture, Mark::of(m_approval), tallest, arrangement);
    view->setAccessibleDescription(visibleText(target["label"].toString() + ". " + target["around"].toString()));
    m_pictureSlot->addWidget(view);
    if (const CardLine remark = CardWords(m_approval).keyboardRemark(); !remark.text.isEmpty())
        m_pictureSlot->addWidget(named(new Label(remark.text, TextStyle::Small, Tone::Muted), remark.name));
}

bool ApprovalCard::refresh(const QJsonObject &approval)
{
    if (substanceOf(approval) != substanceOf(m_approval))
        return false;
    m_choices->showProgress(approval);
    m_deadline = uptime() + Milliseconds(approval["expires_in_ms"].toInteger());
    const QString type = approval["type"].toString();
    const bool isTransfer = type == "clipboard" || type == "files";
    // A transfer may be the operator's own, and it is a program in the guest that waits for the network.
    const QString who = isTransfer                               ? tr("The transfer")
                        : type == "connect" || type == "request" ? tr("The guest")
                                                                 : tr("The agent");
    const bool waits = approval["agent_waiting"].toBool();
    m_agentState->setText(
        waits ? tr("%1 is waiting. With no answer, this is refused.").arg(who)
              : tr("%1 has stopped waiting. If you approve, this happens only if it is asked for again.").arg(who));
    m_agentState->setTone(waits ? Tone::Muted : Tone::Warning);
    showTimeLeft();
    return true;
}

void ApprovalCard::showTimeLeft()
{
    const auto left = std::max(0s, std::chrono::ceil<std::chrono::seconds>(m_deadline - uptime()));
    const QString time = left >= 1h ? describeDuration(std::chrono::floor<std::chrono::minutes>(left))
                                    : QTime(0, 0).addSecs(static_cast<int>(left.count())).toString("m:ss");
    m_timeLeft->setText(left > 0s ? tr("%1 left to decide").arg(time) : tr("Expired"));
    m_timeLeft->setTone(left > 30s ? Tone::Warning : Tone::Danger);
}

void ApprovalCard::showApproved()
{
    m_tick.stop();
    m_timeLeft->setText(tr("Approved"));
    m_timeLeft->setTone(Tone::Good);
    m_agentState->setText(tr("If it sends something that needs you, that appears here."));
    m_agentState->setTone(Tone::Muted);
    m_choices->setOpen(false);
}

void ApprovalCard::focusNote()
{
    m_choices->focusNote();
}

void ApprovalCard::decide(QJsonObject decision)
{
    m_choices->setOpen(false);
    decision["id"] = id();
    decision["fingerprint"] = m_approval["fingerprint"];
    if (decision.value("take_over").toBool())
        Q_EMIT takeOverChosen(m_approval["sandbox"].toString());
    m_engine.call("approval.decide", decision, this, [this](const Result<Message> &answer) {
        if (!answer)
            m_choices->reopen(answer.error().message);
    });
}

} // namespace glovebox
