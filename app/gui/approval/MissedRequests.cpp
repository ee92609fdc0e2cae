#include "approval/MissedRequests.h"

#include "approval/ApprovalCard.h"
#include "base/Text.h"
#include "look/Icons.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"

#include <QDateTime>
#include <QEvent>
#include <QScrollArea>
#include <QSettings>

namespace glovebox {

namespace {

constexpr auto clearedRequestsKey = "approvals/cleared";
constexpr qsizetype maxMissed = 200;

} // namespace

MissedRequests::MissedRequests(QSettings &settings)
    : m_settings(settings),
      m_heading(named(new Label({}, TextStyle::Strong), "missedCount")),
      m_list(named(scrolling(column({})), "missedList", tr("Requests that expired")))
{
    setObjectName("missedRequests");
    setAttribute(Qt::WA_StyledBackground);
    QPushButton *clearAll = pushButton("clearMissedButton", tr("Clear"));
    connect(clearAll, &QPushButton::clicked, this, &MissedRequests::clear);
    setLayout(column(
        {row({new Glyph(icon("clock", Tone::Warning), 18), {m_heading, 1}, clearAll}, 10, {16, 7, 12, 7}), m_list}, 0));
    hide();
}

void MissedRequests::take(const QJsonArray &closed)
{
    for (const auto &value : closed) {
        const QJsonObject request = value.toObject();
        if (request["state"] == "expired" && !m_missed.contains(request))
            m_missed += request;
    }
    // Hosts report in any order.
    std::ranges::sort(m_missed, std::greater(),
                      [](const QJsonObject &one) { return one["time"].toString() + one["id"].toString(); });
    m_missed = m_missed.mid(0, maxMissed);
    refresh();
}

void MissedRequests::setFolded(bool folded)
{
    m_list->setHidden(folded);
}

bool MissedRequests::event(QEvent *event)
{
    // Another window may have cleared them.
    if (event->type() == QEvent::WindowActivate)
        refresh();
    return QWidget::event(event);
}

void MissedRequests::refresh()
{
    const QStringList cleared = m_settings.value(clearedRequestsKey).toStringList();
    m_missed.removeIf([&cleared](const QJsonObject &request) { return cleared.contains(request["id"].toString()); });
    if (std::exchange(m_shown, m_missed) == m_missed)
        return;
    m_heading->setText(tr("%1 expired while you were away").arg(m_missed.size()));
    QBoxLayout *entries = column({}, 10, {44, 0, 16, 10});
    for (const QJsonObject &request : std::as_const(m_missed))
        entries->addLayout(makeEntry(request));
    entries->addStretch(1);
    m_list->setWidget(panel({}, entries));
    constexpr qsizetype maxInSight = 3;
    m_list->setFixedHeight(static_cast<int>(std::min(m_missed.size(), maxInSight)) * (2 * fontMetrics().height() + 12) +
                           fontMetrics().height());
    setHidden(m_missed.isEmpty());
}

QLayout *MissedRequests::makeEntry(const QJsonObject &request)
{
    const QDateTime time = QDateTime::fromString(request["time"].toString(), Qt::ISODateWithMs).toLocalTime();
    const QString when = time.toString(time.date() == QDate::currentDate() ? "HH:mm" : "yyyy-MM-dd HH:mm");
    return column(
        {new Label(headlineOf(request)),
         new Label(formatted(tr("Not done · %1 · %2"), when, originOf(request)), TextStyle::Small, Tone::Muted)},
        2);
}

void MissedRequests::clear()
{
    QStringList cleared;
    for (const QJsonObject &request : std::as_const(m_missed))
        cleared += request["id"].toString();
    cleared += m_settings.value(clearedRequestsKey).toStringList();
    m_settings.setValue(clearedRequestsKey, cleared.mid(0, 5 * maxMissed));
    // Qt would pass the focus on, perhaps to a card's button.
    if (QWidget *focused = focusWidget())
        focused->clearFocus();
    refresh();
}

} // namespace glovebox
