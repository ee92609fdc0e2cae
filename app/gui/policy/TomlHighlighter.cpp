#include "policy/TomlHighlighter.h"

#include "look/Colors.h"

#include <QRegularExpression>

namespace glovebox {

namespace {

Tone toneOfToken(QStringView token)
{
    if (token.startsWith('#'))
        return Tone::Muted;
    const QStringView word = token.mid(1, token.size() - 2);
    return word == u"allow"  ? Tone::Good
           : word == u"ask"  ? Tone::Warning
           : word == u"deny" ? Tone::Danger
                             : Tone::Accent;
}

} // namespace

void TomlHighlighter::highlightBlock(const QString &line)
{
    static const QRegularExpression table(R"(\A\s*\[\[?[\w.]+\]\]?)");
    static const QRegularExpression token(R"re(#.*|"""|'''|"(?:[^"\\]|\\.)*+"?|'[^']*+'?)re");

    // A line's state is the quote of the long text that it leaves open, or 0.
    int position = 0;
    setCurrentBlockState(0);
    // Colouring takes the square of a line's length.
    constexpr qsizetype maxColouredLineLength = 4000;
    if (line.size() > maxColouredLineLength)
        return;
    if (previousBlockState() > 0) {
        position = highlightLongText(line, 0, 0, QChar(previousBlockState()));
    } else if (const auto heading = table.match(line); heading.hasMatch()) {
        QTextCharFormat bold;
        bold.setFontWeight(QFont::Bold);
        setFormat(0, static_cast<int>(heading.capturedLength()), bold);
    }
    for (auto found = token.match(line, position); found.hasMatch(); found = token.match(line, position)) {
        const auto start = static_cast<int>(found.capturedStart());
        position = static_cast<int>(found.capturedEnd());
        if (found.capturedView() == uR"(""")" || found.capturedView() == u"'''")
            position = highlightLongText(line, start, position, line[start]);
        else
            setFormat(start, position - start, colors().of(toneOfToken(found.capturedView())));
    }
}

int TomlHighlighter::highlightLongText(const QString &line, int start, int contentStart, QChar quote)
{
    const qsizetype closing = line.indexOf(QString(3, quote), contentStart);
    const auto end = static_cast<int>(closing < 0 ? line.size() : closing + 3);
    setFormat(start, end - start, colors().accent);
    setCurrentBlockState(closing < 0 ? quote.unicode() : 0);
    return end;
}

} // namespace glovebox
