#include "approval/ApprovalPanel.h"

#include "approval/ApprovalCard.h"
#include "base/Clock.h"
#include "engine/Subscription.h"
#include "look/Icons.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"

#include <QStyle>
#include <QToolButton>

namespace glovebox {

ApprovalPanel::ApprovalPanel(EngineLink &engine, Powers powers)
    : m_engine(engine),
      m_powers(powers),
      m_layout(column({}, 0)),
      m_glyph(new Glyph({}, 24)),
      m_title(named(new Label({}, TextStyle::Title), "queueTitle")->singleLine()),
      m_position(named(new Label({}, TextStyle::Small, Tone::Muted), "queuePosition")->singleLine()),
      m_sandbox(toolButton("showSandboxButton", "screen", tr("Show this request's sandbox"))),
      m_previous(toolButton("previousRequestButton", "previous", tr("Previous request"))),
      m_next(toolButton("nextRequestButton", "next", tr("Next request")))
{
    named(this, "approvalPanel", tr("Approvals"));
    setAttribute(Qt::WA_StyledBackground);
    setMinimumWidth(310);
    m_layout->addWidget(makeHeader());
    setLayout(m_layout);
    hide();

    const auto takeQueue = [this](const Message &update, bool) {
        setQueue(update.json["approvals"].toArray(), update.json["closed"].toArray());
    };
    m_lingering.setSingleShot(true);
    m_lingering.setInterval(10s);
    connect(&m_lingering, &QTimer::timeout, this, [this] { turnTo(0); });
    new Subscription(engine, "approval.watch", {}, takeQueue, this);
    connect(&engine, &EngineLink::stateChanged, this, [this] {
        if (!m_engine.isConnected())
            setQueue({}, {});
    });
}

QWidget *ApprovalPanel::makeHeader()
{
    connect(m_previous, &QToolButton::clicked, this, [this] { turnTo(m_index - 1); });
    connect(m_next, &QToolButton::clicked, this, [this] { turnTo(m_index + 1); });
    connect(m_sandbox, &QToolButton::clicked, this,
            [this] { Q_EMIT sandboxWanted(m_queue.at(m_index)["sandbox"].toString()); });
    m_header = panel("approvalHeader",
                     row({m_glyph, {column({m_title, m_position}, 3), 1}, row({m_previous, m_next, m_sandbox}, 0)}, 10,
                         {14, 10, 8, 11}));
    return m_header;
}

void ApprovalPanel::setQueue(const QJsonArray &queue, const QJsonArray &closed)
{
    const QJsonArray before = std::exchange(m_queue, queue);
    m_closed = closed;
    m_received = uptime();
    const QString shown = m_card ? m_card->id() : QString();
    if (queue.isEmpty() && m_card && m_card->mayContinue() && closedRequest(shown).value("state") == "approved") {
        linger();
    } else {
        // The card that is being read stays, whatever else comes and goes, or gives way to what it led to.
        turnTo(m_card ? std::max(indexOf("id", shown), indexOf("follows", shown)) : 0);
    }
    for (const auto &approval : before) {
        if (closedRequest(approval[u"id"].toString()).value("state") == "expired")
            Q_EMIT expired(headlineOf(approval.toObject()));
    }
    Q_EMIT closedChanged(closed);
    Q_EMIT queueChanged(queue);
}

QJsonObject ApprovalPanel::closedRequest(const QString &id) const
{
    const auto found =
        std::find_if(m_closed.begin(), m_closed.end(), [&id](const auto &request) { return request[u"id"] == id; });
    return found == m_closed.end() ? QJsonObject() : found->toObject();
}

void ApprovalPanel::linger()
{
    if (m_lingering.isActive())
        return;
    m_lingering.start();
    m_card->showApproved();
    showHeader(false);
}

void ApprovalPanel::showHeader(bool needsPerson)
{
    const Tone tone = needsPerson ? Tone::Warning : Tone::Good;
    m_glyph->setIcon(icon(needsPerson ? "shield" : "check", tone));
    m_title->setText(needsPerson ? tr("Approval needed") : tr("Approved"));
    m_title->setTone(tone);
    m_previous->setVisible(m_queue.size() > 1);
    m_next->setVisible(m_queue.size() > 1);
    m_sandbox->setVisible(needsPerson && m_powers == Powers::All);
    m_header->setProperty("settled", !needsPerson);
    m_header->style()->polish(m_header);
    m_header->update();
}

int ApprovalPanel::indexOf(const QString &key, const QString &value) const
{
    for (int i = 0; i < m_queue.size(); ++i) {
        if (m_queue.at(i)[key] == value)
            return i;
    }
    return -1;
}

void ApprovalPanel::turnToSandbox(const QString &id)
{
    if (const int index = indexOf("sandbox", id); index >= 0 && m_queue.at(m_index)["sandbox"] != id)
        turnTo(index);
}

void ApprovalPanel::turnTo(int index)
{
    m_lingering.stop();
    const auto count = static_cast<int>(m_queue.size());
    if (count == 0) {
        dropCard();
        if (!isHidden()) {
            hide();
            Q_EMIT hasCardChanged(false);
        }
        return;
    }
    if (isHidden())
        Q_EMIT hasCardChanged(true);
    m_index = std::clamp(index, 0, count - 1);
    QJsonObject approval = m_queue.at(m_index).toObject();
    approval["expires_in_ms"] = approval["expires_in_ms"].toInteger() - (uptime() - m_received).count();
    if (!m_card || !m_card->refresh(approval)) {
        dropCard();
        m_card = new ApprovalCard(m_engine, approval, closedRequest(approval.value("follows").toString()), m_powers);
        connect(m_card, &ApprovalCard::takeOverChosen, this, &ApprovalPanel::takeOverChosen);
        connect(m_card, &ApprovalCard::momentWanted, this, &ApprovalPanel::momentWanted);
        m_layout->addWidget(m_card, 1);
        m_card->show();
    }

    m_position->setText(count == 1 ? originOf(approval)
                                   : formatted(tr("%1 of %2 · %3"), m_index + 1, count, originOf(approval)));
    showHeader(true);
    show();
}

void ApprovalPanel::dropCard()
{
    if (!m_card)
        return;
    // Keys that were meant for this card must not land in whatever Qt would focus next.
    if (QWidget *focused = window()->focusWidget(); m_card->isAncestorOf(focused))
        focused->clearFocus();
    m_card->hide();
    m_card->setParent(nullptr);
    std::exchange(m_card, nullptr)->deleteLater();
}

void ApprovalPanel::focusCard()
{
    if (m_card)
        m_card->focusNote();
}

} // namespace glovebox
