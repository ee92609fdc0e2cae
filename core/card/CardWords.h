#pragma once

#include <QCoreApplication>
#include <QJsonObject>

namespace glovebox {

/// One thing that a card says.
struct CardLine {
    /// Names its widget.
    QString name;
    QString heading;
    /// It may be the guest's or the agent's. Without it, the line is left out.
    QString text;
    bool isWarning = false;
};

/// What a card says of one of approval.list's approvals. The window and the approvers' page only lay it out.
class CardWords {
    Q_DECLARE_TR_FUNCTIONS(CardWords)

public:
    static constexpr qsizetype maxHeadlineLength = 400;

    explicit CardWords(QJsonObject approval);

    /// Visible, and cut short if need be.
    QString headline() const;
    /// What comes first. `earlier` is the approval that this one follows, if it is known.
    QList<CardLine> notices(const QJsonObject &earlier = {}) const;
    /// Where the request's text came from.
    QList<CardLine> origins() const;
    /// Whether the screenshot comes before the text or the fields.
    bool pictureLeads() const;
    CardLine cause() const;
    CardLine keyboardRemark() const;
    /// What the headline had no room for.
    CardLine steps() const;

    // A card has hosts, an HTTP request or a text.
    CardLine hosts() const;
    CardLine scopeOfHosts() const;
    CardLine cautions() const;
    CardLine address() const;
    CardLine fullText() const;

    QList<CardLine> facts() const;
    /// What someone else says, under a heading that tells whose words they are.
    QList<CardLine> quotations() const;

    /// Who has to sign, if the policy says so.
    CardLine needs() const;
    /// Who has so far. It changes while the card waits, so no signature covers it.
    CardLine progress() const;

    /// The label of the plain yes, and what else that allows.
    QString approving() const;
    CardLine covers() const;

private:
    QString textOf(const char *key) const { return m_approval[key].toString(); }
    QString wholeHeadline() const;

    QJsonObject m_approval;
    QJsonObject m_details;
};

} // namespace glovebox
