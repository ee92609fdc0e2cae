#pragma once

#include "approval/Powers.h"
#include "base/Async.h"

#include <QJsonObject>
#include <QTimer>
#include <QWidget>

class QBoxLayout;

namespace glovebox {

class CardChoices;
class EngineLink;
class Label;

/// The sentence that a request is known by, ready for a plain label.
QString headlineOf(const QJsonObject &approval);
/// Its sandbox, and its host if that is another machine.
QString originOf(const QJsonObject &approval);

/// One request. A card is never reused for another, so its buttons can decide nothing but what it shows.
class ApprovalCard : public QWidget {
    Q_OBJECT

public:
    /// `earlier` is the closed request that this one follows from, if that is known.
    ApprovalCard(EngineLink &engine, const QJsonObject &approval, const QJsonObject &earlier, Powers powers);

    QString id() const { return m_approval["id"].toString(); }
    bool mayContinue() const { return m_approval["may_continue"].toBool(); }
    /// Takes the time left, whether the agent waits and who has approved. False if more differs, which needs a new
    /// card.
    bool refresh(const QJsonObject &approval);
    /// Stays, with nothing left to choose, in case the approved click leads to a request.
    void showApproved();
    void focusNote();

Q_SIGNALS:
    void takeOverChosen(const QString &sandboxId);
    void momentWanted(const QString &sessionId, qint64 event);

private:
    QLayout *makeBody(const QJsonObject &earlier);
    void addNotices(QBoxLayout *body, const QJsonObject &earlier);
    void addOrigins(QBoxLayout *body);
    QLayout *makeFacts() const;
    void loadPicture();
    void showPicture(const QImage &picture);
    void showTimeLeft();
    void decide(QJsonObject decision);

    EngineLink &m_engine;
    const QJsonObject m_approval;
    const Powers m_powers;
    Milliseconds m_deadline{};
    QTimer m_tick;
    Label *m_timeLeft;
    Label *m_agentState;
    QBoxLayout *m_pictureSlot;
    CardChoices *m_choices;
};

} // namespace glovebox
