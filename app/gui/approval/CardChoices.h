#pragma once

#include "approval/Powers.h"

#include <QJsonObject>
#include <QWidget>

class QBoxLayout;
class QLineEdit;

namespace glovebox {

class AccessChoice;
class Banner;
class GuardedButton;

/// The foot of a card: every answer that its request can be given.
class CardChoices : public QWidget {
    Q_OBJECT

public:
    CardChoices(const QJsonObject &approval, Powers powers);

    /// Nothing can be approved before the whole card is there to be seen.
    void setComplete();
    /// While an answer is on its way, and once the request is closed, there are no choices.
    void setOpen(bool open);
    /// After an answer that the engine did not take.
    void reopen(const QString &problem);
    /// Who has signed so far, if it needs signers.
    void showProgress(const QJsonObject &approval);
    void focusNote();

Q_SIGNALS:
    /// Parameters for `approval.decide`, but for the id.
    void chosen(const QJsonObject &decision);

private:
    GuardedButton *makeChoice(const QString &objectName, const QString &text, const QJsonObject &decision);
    void addAccessChoice(QBoxLayout *all, const QStringList &offers, GuardedButton *approve);
    void addWiderOffer(QBoxLayout *all, const QJsonObject &approval);
    QWidget *makeGrantOffer(const QJsonObject &approval);

    Banner *m_message;
    /// Null unless it needs signers.
    Banner *m_needs = nullptr;
    QLineEdit *m_note;
    AccessChoice *m_access = nullptr;
    QList<GuardedButton *> m_approving;
    QList<GuardedButton *> m_refusing;
    bool m_isComplete = false;
    bool m_isOpen = true;
};

} // namespace glovebox
