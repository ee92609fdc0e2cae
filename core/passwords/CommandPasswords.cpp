#include "passwords/CommandPasswords.h"

#include "base/Decoding.h"
#include "base/Json.h"
#include "base/Units.h"
#include "policy/ShellWords.h"

#include <QRegularExpression>

namespace glovebox {

namespace {

QRegularExpression caseless(const QString &pattern)
{
    static const QString name = "(?:pass(?:word|wd|phrase|code)|(?<![a-z])(?:pass|pwd|pw))[0-9]?";
    return QRegularExpression(QString(pattern).replace("NAME", name), QRegularExpression::CaseInsensitiveOption);
}

QString afterColon(const QString &account)
{
    return account.section(':', 1);
}

QStringList passwordsInWord(const QString &word)
{
    static const QRegularExpression field = caseless(R"((?:\A|[?&])[\w.\[-]{0,60}?NAME\]?=([^&\n]+))");
    static const QRegularExpression address = caseless(R"(://[^\s/:@]*+:([^\s/]+)@)");
    static const QRegularExpression member = caseless(R"(NAME"\s*:\s*("(?:[^"\\]|\\.)*+"))");
    static const QRegularExpression basic = caseless(R"(authorization:\s*basic\s+([a-z0-9+/]+))");
    QStringList found;
    for (const QRegularExpression *pattern : {&field, &address}) {
        for (const QRegularExpressionMatch &match : pattern->globalMatch(word))
            found << match.captured(1) << textOfUtf8(percentDecoded(match.captured(1).toUtf8()));
    }
    for (const QRegularExpressionMatch &match : member.globalMatch(word))
        found += toStringList(parseJson('[' + match.captured(1).toUtf8() + ']').value_or(QJsonValue()));
    for (const QRegularExpressionMatch &match : basic.globalMatch(word))
        found += afterColon(textOfUtf8(QByteArray::fromBase64(match.captured(1).toLatin1())));
    return found;
}

QStringList passwordsInOptions(const QStringList &words)
{
    static const QRegularExpression account(R"(\A(?:--(?:proxy-)?user=?|--auth=?|-[fikLsSv]*[uU]|-a\z)(.*))");
    static const QRegularExpression named = caseless(R"(\A--?(?:(?:http|proxy|ftp|db|admin|new)-)?NAME\z)");
    static const QRegularExpression webClient(R"((?:\A|/)(?:curl|https?|xh)\z)");
    static const QRegularExpression database(R"((?:\A|/)(?:mysql|mariadb)[a-z-]*\z)");
    QStringList found;
    bool isWebClient = false;
    bool isDatabase = false;
    for (qsizetype at = 0; at < words.size(); ++at) {
        const QString &word = words[at];
        const QString next = words.value(at + 1);
        if (const auto match = account.match(word); isWebClient && match.hasMatch() && !word.startsWith("--user-"))
            found += afterColon(match.capturedLength(1) > 0 ? match.captured(1) : next);
        else if ((word.contains(named) && !next.startsWith('-')) || (word == "-p" && words.value(at - 1) == "sshpass"))
            found += next;
        else if (isDatabase && word.startsWith("-p"))
            found += word.mid(2);
        isWebClient = isWebClient || word.contains(webClient);
        isDatabase = isDatabase || word.contains(database);
    }
    return found;
}

QStringList passwordsInScript(const QString &text, int depthLeft)
{
    QStringList found;
    for (const SimpleCommand &command : simpleCommands(text)) {
        found += passwordsInOptions(command.words);
        for (qsizetype at = 0; at < command.words.size(); ++at) {
            const QString &word = command.words[at];
            const QString before = command.words.value(at - 1);
            const bool isScript = before == "-lc" || (before == "-c" && command.words.value(at - 2).endsWith("sh"));
            found += isScript && depthLeft > 0 ? passwordsInScript(word, depthLeft - 1) : passwordsInWord(word);
        }
    }
    return found;
}

} // namespace

QStringList passwordsInCommand(const QString &untrusted)
{
    // A variable, a file, a setting or code.
    static const QRegularExpression noPassword =
        caseless(R"(\A(?:\$\{?\w+\}?|\$\(.*|[@<~]?/.*|true|false|null|none|yes|off|[\w.]*[(),]*[(),]|.{0,2})\z)");
    QStringList found = passwordsInScript(untrusted.left(256 * KiB), 2);
    found.removeIf([](const QString &one) { return one.contains(noPassword); });
    found.removeDuplicates();
    return found;
}

} // namespace glovebox
