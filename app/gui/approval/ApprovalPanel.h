#pragma once

#include "base/Async.h"

#include <QJsonArray>
#include <QWidget>

class QBoxLayout;
class QToolButton;

namespace glovebox {

class ApprovalCard;
class EngineLink;
class Label;

/// The queue of requests from all sandboxes, one card at a time. It is hidden while the queue is empty, and never
/// takes the focus by itself.
class ApprovalPanel : public QWidget {
    Q_OBJECT

public:
    explicit ApprovalPanel(EngineLink &engine);

    /// Turns to that sandbox's oldest request, if it has one.
    void turnToSandbox(const QString &id);
    void focusCard();

Q_SIGNALS:
    void countChanged(int count, int before);
    void sandboxWanted(const QString &id);

private:
    QWidget *makeHeader();
    void setQueue(const QJsonArray &queue);
    int indexOf(const QString &key, const QString &value) const;
    void turnTo(int index);
    void dropCard();

    EngineLink &m_engine;
    QJsonArray m_queue;
    Milliseconds m_received{};
    int m_index = 0;
    ApprovalCard *m_card = nullptr;
    QBoxLayout *m_layout;
    Label *m_position;
    QToolButton *m_sandbox;
    QToolButton *m_previous;
    QToolButton *m_next;
};

} // namespace glovebox
