#include "policy/TryBox.h"

#include "policy/Probes.h"
#include "widgets/Banner.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"

#include <QComboBox>
#include <QLineEdit>
#include <QUrlQuery>

namespace glovebox {

namespace {

/// In the order of the box's choices.
enum class TrialKind { Host, ClickLabel, Command, WebRequest };

Decision tryHost(const Policy &policy, const QString &typed)
{
    if (!typed.contains("://"))
        return policy.probeConnection(typed.section('/', 0, 0));
    const auto request = Request::fromProbe({{"url", typed}});
    return request ? policy.decideConnection(request->endpoint) : policy.probeRequest({{"url", typed}});
}

/// From "[METHOD] URL" and "name=value&name=value".
Decision tryRequest(const Policy &policy, const QString &typed, const QString &form)
{
    const QStringList words = typed.simplified().split(' ');
    const QString url = words.size() > 1 ? words.mid(1).join("%20") : words.first();
    QJsonObject request{{"method", words.size() > 1 ? words.first().toUpper()
                                   : form.isEmpty() ? "GET"
                                                    : "POST"},
                        {"url", url.contains("://") ? url : "https://" + url}};
    QJsonObject fields;
    for (const auto &[name, value] : QUrlQuery(form).queryItems(QUrl::FullyDecoded))
        fields[name.trimmed()] = value.trimmed();
    if (!fields.isEmpty())
        request["fields"] = fields;
    return policy.probeRequest(request);
}

Decision tryIntent(const Policy &policy, const QString &tool, const Intent &intent)
{
    if (policy.offersTool(tool))
        return policy.decide(intent);
    return {Verdict::Deny, "tools." + tool, TryBox::tr("The policy does not offer the %1 tool.").arg(tool)};
}

Decision tryOut(const Policy &policy, TrialKind kind, const QString &subject, const QString &detail)
{
    switch (kind) {
    case TrialKind::Host:
        return tryHost(policy, subject);
    case TrialKind::ClickLabel:
        return tryIntent(policy, "computer", ClickIntent{subject, detail});
    case TrialKind::Command:
        return tryIntent(policy, "bash", CommandIntent{subject});
    case TrialKind::WebRequest:
        break;
    }
    return tryRequest(policy, subject, detail);
}

} // namespace

TryBox::TryBox()
    : m_kind(comboBox("tryKind", tr("What to try"))),
      m_subject(named(new QLineEdit, "trySubject")),
      m_detail(named(new QLineEdit, "tryDetail")),
      m_verdict(new Banner("tryVerdict", Banner::Shape::Box)),
      m_note(named(new Label({}, TextStyle::Small, Tone::Muted), "tryNote")),
      m_judging([this](const Decision &decision, bool isLatest) {
          if (isLatest && m_policy && !m_subject->text().trimmed().isEmpty())
              showDecision(decision);
      })
{
    m_kind->addItems({tr("A host"), tr("A click on a label"), tr("A shell command"), tr("A web request")});
    setLayout(column(
        {new Label(tr("Try it"), TextStyle::Strong), m_kind, m_subject, m_detail, m_verdict, m_note, Part::spring()},
        10, {14, 10, 14, 14}));
    connect(m_kind, &QComboBox::currentIndexChanged, this, &TryBox::showKind);
    connect(m_subject, &QLineEdit::textChanged, this, &TryBox::judge);
    connect(m_detail, &QLineEdit::textChanged, this, &TryBox::judge);
    setFocusProxy(m_subject);
    showKind();
}

void TryBox::setPolicy(std::shared_ptr<const Policy> policy)
{
    m_policy = std::move(policy);
    judge();
}

void TryBox::showKind()
{
    const QStringList examples{"example.com", tr("Pay now"), "git push --force", "POST example.com/transfer"};
    const QStringList details{{}, tr("Text near it (optional)"), {}, tr("Fields, as in amount=50&to=me")};
    const int kind = m_kind->currentIndex();
    m_subject->setAccessibleName(m_kind->currentText());
    m_subject->setPlaceholderText(examples[kind]);
    m_detail->setAccessibleName(details[kind]);
    m_detail->setPlaceholderText(details[kind]);
    m_detail->setVisible(!details[kind].isEmpty());
    m_detail->clear();
    m_subject->clear();
    judge();
}

void TryBox::judge()
{
    const QString subject = m_subject->text().trimmed();
    if (!m_policy || subject.isEmpty()) {
        m_verdict->hide();
        m_note->setText(subject.isEmpty()
                            ? tr("The text is judged as it stands, saved or not. Nothing is dialled or run.")
                            : tr("There is no verdict while the policy has an error."));
        return;
    }
    const auto job = [policy = m_policy, kind = static_cast<TrialKind>(m_kind->currentIndex()), subject,
                      detail = m_detail->text().trimmed()] { return tryOut(*policy, kind, subject, detail); };
    m_judging.ask([this, job] { return m_worker.run(job); });
}

void TryBox::showDecision(const Decision &decision)
{
    if (decision.verdict == Verdict::Allow)
        m_verdict->say(tr("Allowed"), Tone::Good);
    else if (decision.verdict == Verdict::Ask)
        m_verdict->say(tr("Waits for your approval"), Tone::Warning, "person");
    else
        m_verdict->say(tr("Denied"), Tone::Danger, "stop");
    const QString why = decision.rule.isEmpty() ? tr("No rule matches it.")
                                                : formatted(tr("%1\nDecided by: %2"), decision.reason, decision.rule);
    constexpr qsizetype maxReasonLength = 600;
    m_note->setText(visibleText(elided(why.trimmed(), maxReasonLength), LineBreaks::Keep));
}

} // namespace glovebox
