#include "approval/ApprovalCard.h"

#include "approval/GuardedButton.h"
#include "approval/RequestDetails.h"
#include "approval/TargetPicture.h"
#include "base/Clock.h"
#include "base/Units.h"
#include "engine/EngineLink.h"
#include "widgets/Banner.h"
#include "widgets/DetailPane.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"
#include "widgets/TextView.h"

#include <QJsonArray>
#include <QLineEdit>
#include <QScrollArea>

namespace glovebox {

namespace {

QJsonObject substanceOf(QJsonObject approval)
{
    approval.remove("expires_in_ms");
    approval.remove("agent_waiting");
    return approval;
}

} // namespace

ApprovalCard::ApprovalCard(EngineLink &engine, const QJsonObject &approval)
    : m_engine(engine),
      m_approval(approval),
      m_timeLeft(named(new Label({}, TextStyle::Strong), "cardTimeLeft")),
      m_agentState(named(new Label({}, TextStyle::Small), "cardAgentState")),
      m_pictureSlot(column({})),
      m_problem(new Banner("cardProblem", Banner::Shape::Box)),
      m_note(named(new QLineEdit, "cardNote", tr("Note for the agent"))),
      m_deny(new GuardedButton("denyButton", tr("Deny"))),
      m_approve(new GuardedButton("approveButton", tr("Approve once")))
{
    named(this, "approvalCard", tr("Request for approval"));
    setLayout(column({{scrolling(makeBody()), 1}, makeFooter()}, 0));
    auto *tick = new QTimer(this);
    connect(tick, &QTimer::timeout, this, &ApprovalCard::showTimeLeft);
    tick->start(250ms);
    refresh(approval);
    loadPicture();
}

QLayout *ApprovalCard::makeBody()
{
    constexpr qsizetype longestSummary = 400;
    const QString summary = m_approval["summary"].toString();
    auto *sentence = named(new Label(visibleText(elided(summary, longestSummary)), TextStyle::Title), "cardSummary");
    QBoxLayout *lead = column({sentence}, 6);
    if (const QString reason = m_approval["reason"].toString(); !reason.isEmpty())
        lead->addWidget(named(new Label(visibleText(reason)), "cardReason"));
    lead->addLayout(column({m_timeLeft, m_agentState}, 3, {0, 4, 0, 0}));

    QBoxLayout *body = column({lead}, 14, {16, 14, 16, 14});

    if (summary.size() > longestSummary)
        RequestDetails::addText(body, "cardSteps", tr("Every step"), summary);
    RequestDetails::addTo(body, m_approval);
    body->addLayout(m_pictureSlot);

    const QString task = m_approval["task"].toString();
    body->addLayout(column({fact(tr("Task"), task.isEmpty() ? tr("None was given") : task),
                            fact(tr("Rule"), m_approval["rule"].toString())},
                           6));
    addClaims(body);
    body->addStretch(1);
    return body;
}

void ApprovalCard::addClaims(QBoxLayout *body)
{
    QStringList claims;
    for (const auto &claim : m_approval["claims"].toArray()) {
        const QString subject = claim[u"subject"].toString();
        claims +=
            subject.left(1).toUpper() + subject.mid(1) + (subject.isEmpty() ? "" : ": ") + claim[u"text"].toString();
    }
    if (claims.isEmpty())
        return;
    const QString heading = tr("The agent's own words, not verified");
    body->addWidget(
        section(heading, new TextView("cardClaims", heading, UntrustedText(claims.join('\n')), TextStyle::Body)));
}

QWidget *ApprovalCard::makeFooter()
{
    m_note->setPlaceholderText(tr("Note for the agent, if you deny (optional)"));
    setKind(m_deny, ButtonKind::Danger);
    setKind(m_approve, ButtonKind::Primary);
    connect(m_deny, &QPushButton::clicked, this, [this] { decide(false); });
    connect(m_approve, &QPushButton::clicked, this, [this] { decide(true); });
    QBoxLayout *footer = column({m_problem, m_note, row({{m_deny, 1}, {m_approve, 1}})}, 8, {16, 12, 16, 14});
    if (m_approval["type"] == "connect")
        m_approve->setText(tr("Allow"));
    if (m_approval["details"][u"offers_sites"].toBool()) {
        m_approve->setText(tr("Allow the site"));
        auto *narrowly = new GuardedButton("approveHostsButton", tr("Allow only the listed hosts"));
        connect(narrowly, &QPushButton::clicked, this, [this] { decide(true, "host"); });
        footer->insertWidget(footer->count() - 1, narrowly);
    }
    return panel("cardFooter", footer);
}

void ApprovalCard::loadPicture()
{
    m_engine.call("approval.picture", {{"id", id()}}, this, [this](const Result<Message> &answer) {
        if (answer && answer->blob.isEmpty())
            return;
        const QImage picture = answer ? QImage::fromData(answer->blob, "PNG") : QImage();
        if (picture.isNull())
            m_pictureSlot->addWidget(new Label(tr("The picture cannot be shown."), TextStyle::Body, Tone::Warning));
        else
            m_pictureSlot->addWidget(
                section(tr("The screen when it asked"), new TargetPicture(picture, Mark::of(m_approval))));
    });
}

bool ApprovalCard::refresh(const QJsonObject &approval)
{
    if (substanceOf(approval) != substanceOf(m_approval))
        return false;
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

void ApprovalCard::focusNote()
{
    m_note->setFocus(Qt::ShortcutFocusReason);
}

void ApprovalCard::decide(bool approve, const QString &scope)
{
    setDeciding(true);
    QJsonObject decision{{"id", id()}, {"approve", approve}, {"note", m_note->text().trimmed()}};
    if (!scope.isEmpty())
        decision["scope"] = scope;
    m_engine.call("approval.decide", decision, this, [this](const Result<Message> &answer) {
        if (answer)
            return;
        m_problem->say(answer.error().message, Tone::Danger);
        setDeciding(false);
    });
}

void ApprovalCard::setDeciding(bool deciding)
{
    for (GuardedButton *button : findChildren<GuardedButton *>())
        button->setAvailable(!deciding);
}

} // namespace glovebox
