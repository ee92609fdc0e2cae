#include "approval/CardChoices.h"

#include "approval/AccessChoice.h"
#include "approval/GuardedButton.h"
#include "base/Async.h"
#include "base/Json.h"
#include "base/Text.h"
#include "card/CardWords.h"
#include "widgets/Banner.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"

#include <QLineEdit>

namespace glovebox {

namespace {

constexpr qsizetype maxScopeLength = 300;

} // namespace

CardChoices::CardChoices(const QJsonObject &approval, Powers powers)
    : m_message(new Banner("cardProblem", Banner::Shape::Box)),
      m_note(named(new QLineEdit, "cardNote", tr("Note for the agent")))
{
    setObjectName("cardFooter");
    setAttribute(Qt::WA_StyledBackground);
    m_note->setPlaceholderText(tr("Note for the agent, if you deny (optional)"));
    const QString type = approval["type"].toString();
    const bool offersSites = approval["details"][u"offers_sites"].toBool();
    const CardWords words(approval);
    GuardedButton *deny = makeChoice("denyButton", tr("Deny"), {{"approve", false}});
    setKind(deny, ButtonKind::Danger);
    if (approval.contains("needs")) {
        m_needs = new Banner(words.needs().name, Banner::Shape::Box);
        setLayout(column({m_message, m_needs, m_note, deny}, 8, {16, 12, 16, 14}));
        setOpen(true);
        return;
    }
    GuardedButton *approve = makeChoice("approveButton", words.approving(), {{"approve", true}});
    setKind(approve, ButtonKind::Primary);

    QBoxLayout *others = row({});
    QBoxLayout *all = column({m_message, m_note, row({{deny, 1}, {approve, 1}}), others}, 8, {16, 12, 16, 14});
    if (powers == Powers::All && type != "connect" && type != "clipboard" && type != "files") {
        GuardedButton *takeOver =
            makeChoice("doItMyselfButton", tr("Do it myself"), {{"approve", false}, {"take_over", true}});
        takeOver->setToolTip(tr("Refuse this, and use the sandbox's mouse and keyboard yourself"));
        others->addWidget(takeOver, 1);
    }
    if (offersSites) {
        others->addWidget(
            makeChoice("approveHostsButton", tr("Allow only the listed hosts"), {{"approve", true}, {"scope", "host"}}),
            1);
    } else if (approval["grantable"].toBool()) {
        auto *grant = new GuardedButton("grantButton", tr("Allow for a while…"));
        QWidget *offer = makeGrantOffer(approval);
        connect(grant, &QPushButton::clicked, offer, [offer] { offer->setVisible(offer->isHidden()); });
        m_approving += grant;
        others->addWidget(grant, 1);
        // Above the rest, so that no button moves under the pointer.
        all->insertWidget(1, offer);
    }
    if (const QStringList offers = toStringList(approval["offers"]); type == "connect" && !offers.isEmpty())
        addAccessChoice(all, offers, approve);
    else
        addWiderOffer(all, approval);
    // Here, where it cannot be scrolled out of sight.
    if (const CardLine covers = words.covers(); !covers.text.isEmpty())
        all->insertWidget(all->indexOf(m_note),
                          named(new Label(covers.text, TextStyle::Small, Tone::Warning), covers.name));
    setLayout(all);
    setOpen(true);
}

void CardChoices::addAccessChoice(QBoxLayout *all, const QStringList &offers, GuardedButton *approve)
{
    m_access = new AccessChoice(offers);
    all->insertWidget(1, m_access);
    connect(m_access, &AccessChoice::changed, this, [this, approve, usual = approve->text()] {
        const QString access = m_access->access();
        approve->setText(access == "trust"       ? tr("Allow and trust")
                         : access == "read_only" ? tr("Allow reading")
                                                 : usual);
        for (GuardedButton *button : std::as_const(m_approving))
            button->disarm();
    });
}

void CardChoices::addWiderOffer(QBoxLayout *all, const QJsonObject &approval)
{
    const auto add = [all](GuardedButton *button, const QString &scope) {
        auto *label = named(new Label(scope, TextStyle::Small, Tone::Muted), "cardOfferScope");
        label->setAlignment(Qt::AlignHCenter);
        button->setAccessibleDescription(scope);
        all->addLayout(column({button, label}, 4));
    };
    const QStringList offers = toStringList(approval["offers"]);
    if (offers.contains("shape")) {
        add(makeChoice("approveLikeButton", tr("Allow requests like this one here"),
                       {{"approve", true}, {"like", true}}),
            visibleText(elided(approval["details"][u"shape"].toString(), maxScopeLength)));
    } else if (offers.contains("trust")) {
        add(makeChoice("approveTrustButton", tr("Approve, and trust this site"),
                       {{"approve", true}, {"access", "trust"}}),
            tr("Then only risky changes on %1 ask, such as paying or deleting.")
                .arg(visibleText(elided(approval["destination"].toString(), maxScopeLength))));
    }
}

GuardedButton *CardChoices::makeChoice(const QString &objectName, const QString &text, const QJsonObject &decision)
{
    auto *button = new GuardedButton(objectName, text);
    (decision["approve"].toBool() ? m_approving : m_refusing) += button;
    connect(button, &QPushButton::clicked, this, [this, decision] {
        QJsonObject withNote = decision;
        withNote["note"] = m_note->text().trimmed();
        if (m_access && decision["approve"].toBool())
            withNote["access"] = m_access->access();
        Q_EMIT chosen(withNote);
    });
    return button;
}

QWidget *CardChoices::makeGrantOffer(const QJsonObject &approval)
{
    const QString rule = inQuotes(approval["rule"].toString());
    const QString site = visibleText(approval["destination"].toString());
    const bool isByShape = approval["offers"].toArray().contains("shape");
    const QString scope =
        isByShape ? tr("Approve this, and requests like this one here, in this sandbox only, for:")
        : site.isEmpty()
            ? tr("Approve this, and whatever else the rule %1 would ask about where no site is known, in this sandbox "
                 "only, for:")
                  .arg(rule)
            : formatted(
                  tr("Approve this, and whatever else the rule %1 would ask about at %2, in this sandbox only, for:"),
                  rule, site);
    QBoxLayout *times = row({}, 6);
    const auto offer = [&](const QString &objectName, const QString &text, Milliseconds time) {
        times->addWidget(
            makeChoice(objectName, text, {{"approve", true}, {"like", isByShape}, {"grant_ms", qint64(time.count())}}),
            1);
    };
    offer("grantShortButton", tr("10 min"), 10min);
    offer("grantHourButton", tr("1 hour"), 1h);
    offer("grantLongButton", tr("8 hours"), 8h);
    QWidget *box = panel("grantOffer", column({new Label(scope), times}, 8, {10, 9, 10, 10}));
    box->hide();
    return box;
}

void CardChoices::setComplete()
{
    m_isComplete = true;
    for (GuardedButton *button : std::as_const(m_approving))
        button->setAvailable(m_isOpen);
}

void CardChoices::setOpen(bool open)
{
    m_isOpen = open;
    for (GuardedButton *button : std::as_const(m_approving))
        button->setAvailable(open && m_isComplete);
    for (GuardedButton *button : std::as_const(m_refusing))
        button->setAvailable(open);
}

void CardChoices::reopen(const QString &problem)
{
    m_message->say(problem, Tone::Danger);
    setOpen(true);
}

void CardChoices::showProgress(const QJsonObject &approval)
{
    const CardWords words(approval);
    if (m_needs) {
        m_needs->say(tr("%1 They approve on the approvers' page.\n%2").arg(words.needs().text, words.progress().text),
                     Tone::Accent, "person");
    }
}

void CardChoices::focusNote()
{
    m_note->setFocus(Qt::ShortcutFocusReason);
}

} // namespace glovebox
