#pragma once

#include "base/Async.h"

#include <QJsonObject>
#include <QWidget>

class QBoxLayout;
class QLineEdit;

namespace glovebox {

class Banner;
class EngineLink;
class GuardedButton;
class Label;

/// One request. A card is never reused for another, so its buttons can decide nothing but what it shows.
class ApprovalCard : public QWidget {
    Q_OBJECT

public:
    ApprovalCard(EngineLink &engine, const QJsonObject &approval);

    QString id() const { return m_approval["id"].toString(); }
    /// Takes the time left and whether the agent waits. False if more than that differs, which needs a new card.
    bool refresh(const QJsonObject &approval);
    void focusNote();

private:
    QLayout *makeBody();
    QWidget *makeFooter();
    void addClaims(QBoxLayout *body);
    void loadPicture();
    void showTimeLeft();
    void decide(bool approve, const QString &scope = {});
    void setDeciding(bool deciding);

    EngineLink &m_engine;
    const QJsonObject m_approval;
    Milliseconds m_deadline{};
    Label *m_timeLeft;
    Label *m_agentState;
    QBoxLayout *m_pictureSlot;
    Banner *m_problem;
    QLineEdit *m_note;
    GuardedButton *m_deny;
    GuardedButton *m_approve;
};

} // namespace glovebox
