#include "approval/ApprovalPanel.h"

#include "approval/ApprovalCard.h"
#include "base/Clock.h"
#include "engine/Subscription.h"
#include "look/Icons.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"

#include <QToolButton>

namespace glovebox {

ApprovalPanel::ApprovalPanel(EngineLink &engine)
    : m_engine(engine),
      m_layout(column({}, 0)),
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

    const auto takeQueue = [this](const Message &update, bool) { setQueue(update.json["approvals"].toArray()); };
    new Subscription(engine, "approval.watch", {}, takeQueue, this);
    connect(&engine, &EngineLink::stateChanged, this, [this] {
        if (!m_engine.isConnected())
            setQueue({});
    });
}

QWidget *ApprovalPanel::makeHeader()
{
    connect(m_previous, &QToolButton::clicked, this, [this] { turnTo(m_index - 1); });
    connect(m_next, &QToolButton::clicked, this, [this] { turnTo(m_index + 1); });
    connect(m_sandbox, &QToolButton::clicked, this,
            [this] { Q_EMIT sandboxWanted(m_queue.at(m_index)["sandbox"].toString()); });
    Label *title = (new Label(tr("Approval needed"), TextStyle::Title, Tone::Warning))->singleLine();
    return panel("approvalHeader", row({new Glyph(icon("shield", Tone::Warning), 24),
                                        {column({title, m_position}, 3), 1},
                                        row({m_previous, m_next, m_sandbox}, 0)},
                                       10, {14, 10, 8, 11}));
}

void ApprovalPanel::setQueue(const QJsonArray &queue)
{
    const auto before = static_cast<int>(std::exchange(m_queue, queue).size());
    m_received = uptime();
    // The card that is being read stays, whatever else comes and goes.
    turnTo(m_card ? indexOf("id", m_card->id()) : 0);
    Q_EMIT countChanged(static_cast<int>(queue.size()), before);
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
    const auto count = static_cast<int>(m_queue.size());
    if (count == 0) {
        dropCard();
        hide();
        return;
    }
    m_index = std::clamp(index, 0, count - 1);
    QJsonObject approval = m_queue.at(m_index).toObject();
    approval["expires_in_ms"] = approval["expires_in_ms"].toInteger() - (uptime() - m_received).count();
    if (!m_card || !m_card->refresh(approval)) {
        dropCard();
        m_card = new ApprovalCard(m_engine, approval);
        m_layout->addWidget(m_card, 1);
        m_card->show();
    }

    const QString sandbox = visibleText(approval["sandbox"].toString());
    m_position->setText(count == 1 ? tr("Sandbox %1").arg(sandbox)
                                   : formatted(tr("%1 of %2 · sandbox %3"), m_index + 1, count, sandbox));
    m_previous->setVisible(count > 1);
    m_next->setVisible(count > 1);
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
