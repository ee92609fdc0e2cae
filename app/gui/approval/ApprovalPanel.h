#pragma once

#include "approval/Powers.h"
#include "base/Async.h"

#include <QJsonArray>
#include <QTimer>
#include <QWidget>

class QBoxLayout;
class QToolButton;

namespace glovebox {

class ApprovalCard;
class EngineLink;
class Glyph;
class Label;

/// The queue of requests from all sandboxes, one card at a time. It is hidden while the queue is empty, and never
/// takes the focus by itself.
class ApprovalPanel : public QWidget {
    Q_OBJECT

public:
    ApprovalPanel(EngineLink &engine, Powers powers);

    /// Turns to that sandbox's oldest request, if it has one.
    void turnToSandbox(const QString &id);
    void focusCard();
    qsizetype waiting() const { return m_queue.size(); }

Q_SIGNALS:
    void queueChanged(const QJsonArray &queue);
    void closedChanged(const QJsonArray &closed);
    /// Just before the panel appears, and just after it has gone.
    void hasCardChanged(bool hasCard);
    void expired(const QString &headline);
    void takeOverChosen(const QString &sandboxId);
    void momentWanted(const QString &sessionId, qint64 event);
    void sandboxWanted(const QString &id);

private:
    QWidget *makeHeader();
    void setQueue(const QJsonArray &queue, const QJsonArray &closed);
    QJsonObject closedRequest(const QString &id) const;
    void linger();
    void showHeader(bool needsPerson);
    int indexOf(const QString &key, const QString &value) const;
    void turnTo(int index);
    void dropCard();

    EngineLink &m_engine;
    Powers m_powers;
    QJsonArray m_queue;
    QJsonArray m_closed;
    QTimer m_lingering;
    Milliseconds m_received{};
    int m_index = 0;
    ApprovalCard *m_card = nullptr;
    QBoxLayout *m_layout;
    QWidget *m_header = nullptr;
    Glyph *m_glyph;
    Label *m_title;
    Label *m_position;
    QToolButton *m_sandbox;
    QToolButton *m_previous;
    QToolButton *m_next;
};

} // namespace glovebox
