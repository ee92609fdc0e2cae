#include "card/CardWords.h"

#include "base/Json.h"
#include "base/Text.h"
#include "policy/Host.h"

#include <QJsonArray>

namespace glovebox {

namespace {

QList<CardLine> withText(QList<CardLine> lines)
{
    lines.removeIf([](const CardLine &line) { return line.text.isEmpty(); });
    return lines;
}

} // namespace

CardWords::CardWords(QJsonObject approval)
    : m_approval(std::move(approval)), m_details(m_approval.value("details").toObject())
{
}

QString CardWords::wholeHeadline() const
{
    return textOf(textOf("headline").isEmpty() ? "summary" : "headline");
}

QString CardWords::headline() const
{
    return visibleText(elided(wholeHeadline(), maxHeadlineLength));
}

QList<CardLine> CardWords::notices(const QJsonObject &earlier) const
{
    QList<CardLine> lines{{"cardAgain", {}, textOf("again"), true}};
    if (!textOf("follows").isEmpty()) {
        lines += {"cardFollows",
                  {},
                  earlier.isEmpty() ? tr("This comes from a click that was approved. It has not been sent yet.")
                                    : tr("Approved: %1\nThat led to this, which has not been sent yet.")
                                          .arg(CardWords(earlier).headline())};
    }
    return withText(lines);
}

QList<CardLine> CardWords::origins() const
{
    QList<CardLine> lines;
    for (const QJsonValue origin : m_details["origins"].toArray())
        lines += {"originNote", {}, origin["text"].toString(), true};
    return lines;
}

bool CardWords::pictureLeads() const
{
    // The text or the fields are the news where nothing is marked, and after a click, whose picture has been seen.
    const QJsonValue rect = m_approval["target"][u"rect"];
    const bool isMarked = !m_approval["points"].toArray().isEmpty() || (rect[2].toInt() > 0 && rect[3].toInt() > 0);
    return isMarked && textOf("follows").isEmpty();
}

CardLine CardWords::cause() const
{
    const QString cause = visibleText(elided(m_details["cause"].toString(), maxHeadlineLength));
    return {"cardCause", {}, cause.isEmpty() ? cause : tr("After: %1").arg(cause)};
}

CardLine CardWords::keyboardRemark() const
{
    const bool applies = m_approval["target"][u"keyboard"].toBool() && textOf("type") != "request";
    return {"cardKeyboard", {}, applies ? tr("The agent would press the marked control by keyboard.") : QString()};
}

CardLine CardWords::steps() const
{
    const bool isCut = std::max(textOf("summary").size(), wholeHeadline().size()) > maxHeadlineLength;
    return {"cardSteps", tr("Every step"), isCut ? textOf("summary") : QString()};
}

CardLine CardWords::hosts() const
{
    QStringList names;
    for (const QJsonValue entry : textOf("type") == "connect" ? m_details["hosts"].toArray() : QJsonArray()) {
        const QString host = visibleText(entry["host"].toString());
        const int port = entry["port"].toInt();
        names +=
            port == httpsPort || port == 0 ? host : formatted(host.contains(':') ? "[%1]:%2" : "%1:%2", host, port);
    }
    return {"cardHosts", tr("Hosts"), names.join('\n')};
}

CardLine CardWords::scopeOfHosts() const
{
    if (textOf("type") != "connect")
        return {};
    QStringList sites;
    for (const QJsonValue entry : m_details["hosts"].toArray())
        sites += visibleText(entry["site"].toString());
    sites.removeDuplicates();
    sites.removeAll("");
    const QString scope =
        m_details["offers_sites"].toBool()
            ? tr("Allowing the site opens every host of %1 for as long as this sandbox runs.").arg(sites.join(", "))
            : tr("They stay open for as long as this sandbox runs.");
    return {"cardScope", tr("What is allowed"), scope};
}

CardLine CardWords::cautions() const
{
    QStringList cautions;
    if (m_details["may_have_happened"].toBool())
        cautions += tr("This may already have happened: the same request was sent before, and got no answer.");
    if (m_details["websocket"].toBool() && !m_details.contains("covers"))
        cautions += tr("This opens a WebSocket. What is sent through it later will not be held.");
    if (const QString omitted = m_details["omitted"].toString(); !omitted.isEmpty())
        cautions += omitted;
    return {"cardCaution", {}, cautions.join('\n'), true};
}

CardLine CardWords::address() const
{
    if (!m_details.contains("url"))
        return {};
    return {"cardUrl", tr("Address"), m_details["method"].toString() + ' ' + m_details["url"].toString()};
}

CardLine CardWords::fullText() const
{
    const bool hasOtherForm = textOf("type") == "connect" || m_details.contains("url");
    return {"cardText", tr("Full text"), hasOtherForm ? QString() : textOf("text")};
}

QList<CardLine> CardWords::facts() const
{
    const QString summary = textOf("summary");
    // The sentence may speak of one step among several, all of which an approval lets through.
    const bool addsToHeadline =
        m_details.isEmpty() && summary != wholeHeadline() && summary.size() <= maxHeadlineLength;
    return withText({{"cardAction", tr("Exactly"), addsToHeadline ? summary : QString()},
                     {"cardDestination", tr("Goes to"), textOf("destination")},
                     {"cardHost", tr("Runs on"), textOf("host")},
                     {"cardRule", tr("Rule"), textOf("rule")},
                     {"cardReason", tr("Why"), textOf("reason")},
                     {"cardTask", tr("Task"), textOf("task").isEmpty() ? tr("None was given") : textOf("task")}});
}

QList<CardLine> CardWords::quotations() const
{
    QStringList claims;
    for (const QJsonValue claim : m_approval["claims"].toArray()) {
        const QString subject = claim["subject"].toString();
        claims +=
            subject.left(1).toUpper() + subject.mid(1) + (subject.isEmpty() ? "" : ": ") + claim["text"].toString();
    }
    return withText({{"cardClaims", tr("The agent's own words, not verified"), claims.join('\n')}});
}

CardLine CardWords::needs() const
{
    const QString who = visibleText(elided(textOf("needs"), maxHeadlineLength));
    return {"cardNeeds", {}, who.isEmpty() ? who : tr("This needs the signed approval of %1.").arg(who)};
}

CardLine CardWords::progress() const
{
    if (textOf("needs").isEmpty())
        return {};
    const QString names = visibleText(elided(toStringList(m_approval["approved_by"]).join(", "), maxHeadlineLength));
    return {
        "cardProgress", {}, names.isEmpty() ? tr("Nobody has approved yet.") : tr("Approved so far by %1.").arg(names)};
}

QString CardWords::approving() const
{
    if (m_details["offers_sites"].toBool())
        return tr("Allow the site");
    return textOf("type") == "connect" || m_details["covers"].isString() ? tr("Allow") : tr("Approve once");
}

CardLine CardWords::covers() const
{
    constexpr qsizetype maxLength = 300;
    return {"cardCovers", {}, visibleText(elided(m_details["covers"].toString(), maxLength)), true};
}

} // namespace glovebox
