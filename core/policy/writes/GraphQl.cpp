#include "policy/writes/GraphQl.h"

namespace glovebox {

namespace {

bool isNamePart(QChar letter)
{
    return letter == '_' || (letter.unicode() < 128 && letter.isLetterOrNumber());
}

/// Where the string that opens at `start` ends, or -1.
qsizetype endOfGraphQlString(QStringView text, qsizetype start)
{
    const QStringView block = uR"(""")";
    const bool isBlock = text.sliced(start).startsWith(block);
    for (qsizetype at = start + (isBlock ? 3 : 1); at < text.size(); ++at) {
        if (text[at] == '\\' && (!isBlock || text.sliced(at + 1).startsWith(block)))
            at += isBlock ? 3 : 1;
        else if (isBlock ? text.sliced(at).startsWith(block) : text[at] == '"')
            return at + (isBlock ? 3 : 1);
        else if (!isBlock && (text[at] == '\n' || text[at] == '\r'))
            break;
    }
    return -1;
}

/// Names and punctuation. Each string becomes one quote.
std::optional<QList<QStringView>> graphQlTokens(QStringView text)
{
    constexpr qsizetype maxTokens = 200'000;
    QList<QStringView> tokens;
    for (qsizetype at = 0; at < text.size();) {
        const qsizetype start = at++;
        if (text[start] == '#') {
            // Parsers disagree about which other characters end a comment.
            for (; at < text.size() && text[at] != '\n' && text[at] != '\r'; ++at) {
                if (text[at] != '\t' && text[at] != ' ' && (text[at].isSpace() || !text[at].isPrint()))
                    return std::nullopt;
            }
        } else if (text[start] == '"') {
            at = endOfGraphQlString(text, start);
            tokens += text.sliced(start, 1);
        } else if (isNamePart(text[start])) {
            while (at < text.size() && isNamePart(text[at]))
                ++at;
            tokens += text.sliced(start, at - start);
        } else if (QStringView(u"!$&().:=@[]{|}+-").contains(text[start])) {
            tokens += text.sliced(start, 1);
        } else if (!QStringView(u" \t\r\n,").contains(text[start])) {
            return std::nullopt;
        }
        if (at < 0 || tokens.size() > maxTokens)
            return std::nullopt;
    }
    return tokens;
}

/// Reads from `at` to the end of the definition's selection set, and returns that set's own fields.
std::optional<QStringList> readSelection(const QList<QStringView> &tokens, qsizetype &at)
{
    const QStringView openers = u"{([";
    const QStringView closers = u"})]";
    QStringList fields;
    QString open;
    for (int names = 0; at < tokens.size(); ++at) {
        const QChar first = tokens[at].front();
        const bool isPlainName = isNamePart(first) && tokens[at - 1] != u"@";
        if (openers.contains(first)) {
            open += closers[openers.indexOf(first)];
        } else if (closers.contains(first)) {
            if (!open.endsWith(first))
                return std::nullopt;
            open.chop(1);
            if (open.isEmpty() && first == '}') {
                ++at;
                return fields;
            }
        } else if (open.isEmpty() && (isPlainName ? ++names > 1 : !isNamePart(first) && first != '@')) {
            return std::nullopt;
        } else if (open == "}" && (first == '.' || (isPlainName && tokens.value(at + 1) != u":"))) {
            fields += first == '.' ? "..." : tokens[at].toString();
        }
    }
    return std::nullopt;
}

} // namespace

std::optional<QList<GraphQlOperation>> parseGraphQl(const QString &untrusted)
{
    auto tokens = graphQlTokens(untrusted);
    if (!tokens)
        return std::nullopt;
    // So that every token has one before it.
    tokens->prepend(u"}");
    QList<GraphQlOperation> operations;
    for (qsizetype at = 1; at < tokens->size();) {
        const QStringView keyword = tokens->at(at) == u"{" ? QStringView(u"query") : tokens->at(at++);
        const bool isFragment = keyword == u"fragment" && tokens->value(at + 1) == u"on";
        if (!isFragment && keyword != u"query" && keyword != u"mutation" && keyword != u"subscription")
            return std::nullopt;
        const QStringView name = tokens->value(at);
        at += isFragment ? 2 : 0;
        const auto fields = readSelection(*tokens, at);
        if (!fields)
            return std::nullopt;
        if (!isFragment)
            operations += {keyword.toString(), isNamePart(name.front()) ? name.toString() : QString(), *fields};
    }
    return operations.isEmpty() ? std::nullopt : std::optional(operations);
}

} // namespace glovebox
