#include "reviewer/ExternalReviewer.h"

#include "base/Json.h"
#include "base/Process.h"
#include "reviewer/Transports.h"

#include <QRegularExpression>
#include <QUrl>

namespace glovebox {

namespace {

Result<QStringList> wordsOfCommand(const QString &line)
{
    static const QRegularExpression piece(R"re(\G(?:(\s+)|'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^\s'"\\|;&<>`]+)))re");
    static const QRegularExpression escaped(R"(\\(["\\$`]))");
    QStringList words{QString("")};
    qsizetype end = 0;
    for (const QRegularExpressionMatch &match : piece.globalMatch(line)) {
        end = match.capturedEnd();
        if (match.capturedLength(1) > 0)
            words += "";
        else
            words.last() +=
                match.captured(2) + match.captured(3).replace(escaped, R"(\1)") + match.captured(4) + match.captured(5);
    }
    if (end == line.size())
        return words;
    if (QStringView(u"'\"\\").contains(line[end]))
        return badInput("The judge's command has a quote that is not closed.");
    return badInput("No shell runs the judge, so %1 has no meaning. Put the command in a script.", inQuotes(line[end]));
}

Result<Decision> decisionInReply(const QByteArray &reply)
{
    constexpr qsizetype maxReasonLength = 500;
    const auto answer = parseJsonObject(reply);
    if (!answer)
        return failure("Its answer is not a JSON object: %1.", inQuotes(QString::fromUtf8(reply.trimmed())));
    const QString name = answer->value("verdict").toString().trimmed().toLower();
    const QString reason = visibleText(elided(answer->value("reason").toString().simplified(), maxReasonLength));
    for (const Verdict verdict : {Verdict::Allow, Verdict::Ask, Verdict::Deny}) {
        if (name == verdictName(verdict))
            return Decision{verdict, DecidedBy::Reviewer,
                            reason.isEmpty() ? "The judge gave no reason." : "The judge says: " + reason};
    }
    return failure(R"(Its answer has no "verdict" of allow, ask or deny.)");
}

} // namespace

Result<ExternalReviewer> ExternalReviewer::parse(const QString &spec, Milliseconds timeLimit)
{
    static const QRegularExpression scheme(R"(\A[A-Za-z][A-Za-z0-9+.-]*://)");
    const QString text = spec.trimmed();
    ExternalReviewer judge;
    judge.m_timeLimit = timeLimit;
    if (text.contains(scheme)) {
        const QUrl url(text, QUrl::StrictMode);
        if (!url.isValid() || url.scheme() != "http" || !url.userInfo().isEmpty() || url.port() == 0 ||
            !QStringList{"127.0.0.1", "localhost", "::1"}.contains(url.host()))
            return badInput(R"(A judge's URL is plain HTTP on this machine, such as "http://127.0.0.1:8000/review".)");
        judge.m_endpoint = {url.host(), static_cast<quint16>(url.port(httpPort))};
        judge.m_target = url.toEncoded(QUrl::RemoveScheme | QUrl::RemoveAuthority | QUrl::RemoveFragment);
        if (!judge.m_target.startsWith('/'))
            judge.m_target.prepend('/');
        return judge;
    }
    GB_LET(judge.m_command, wordsOfCommand(text));
    const QString program = judge.m_command.first();
    if (program.isEmpty())
        return badInput("The judge is a command or a URL, and cannot be empty.");
    if (program.contains('/') && !program.startsWith('/'))
        return badInput("The engine runs the judge from another folder. Give the full path of %1.", inQuotes(program));
    judge.m_command.first() = findProgram(program);
    if (judge.m_command.first().isEmpty())
        return badInput("The judge %1 is not a program that the engine's account can run.", inQuotes(program));
    return judge;
}

Task<Decision> ExternalReviewer::review(QJsonObject action, QByteArray png, CancelToken cancel) const
{
    if (!png.isEmpty())
        action["picture"] = QString::fromLatin1(png.toBase64());
    const QByteArray question = toJson(action) + '\n';
    Task<Result<QByteArray>> asking = m_command.isEmpty()
                                          ? postToReviewer(m_endpoint, m_target, question, m_timeLimit, cancel)
                                          : runReviewer(m_command, question, m_timeLimit, cancel);
    const Result<QByteArray> reply = co_await asking;
    const Result<Decision> decision = reply.and_then(decisionInReply);
    if (decision)
        co_return *decision;
    co_return Decision{Verdict::Ask, DecidedBy::ReviewerFailure,
                       "The judge failed, so a person decides. " + decision.error().message};
}

} // namespace glovebox
