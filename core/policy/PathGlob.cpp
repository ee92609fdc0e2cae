#include "policy/PathGlob.h"

#include <QRegularExpression>

#include <algorithm>
#include <vector>

namespace glovebox {

namespace {

/// `reached` says at which places of the path the glob so far can end. These move it on by one part of the glob.
using PathPlaces = std::vector<char>;

void passText(PathPlaces &reached, QStringView path, QStringView text)
{
    for (qsizetype end = path.size(); end >= 0 && !text.isEmpty(); --end) {
        const qsizetype start = end - text.size();
        reached[end] = char(start >= 0 && reached[start] != 0 && path.sliced(start, text.size()) == text);
    }
}

void passSegment(PathPlaces &reached, QStringView path)
{
    bool isInside = false;
    for (qsizetype at = 0; at <= path.size(); ++at) {
        const bool mayStart = std::exchange(reached[at], char(isInside)) != 0;
        isInside = (isInside || mayStart) && at < path.size() && path[at] != '/';
    }
}

} // namespace

Result<> checkPathGlob(const QString &written)
{
    static const QRegularExpression patternSyntax(R"([\[|^]|\.\+|\$\z|\\[dwsS.]|\(\.\*\)|\{[^}/]*,)");
    if (const QRegularExpressionMatch found = patternSyntax.match(written); found.hasMatch()) {
        return badInput(
            R"(A path is no regular expression, so %1 would be taken letter by letter. Write * for any text, )"
            R"({id} for one segment and a list for several paths, as in ["/admin/*", "/users/{id}"], )"
            R"(or put the pattern in `match`.)",
            inQuotes(found.captured()));
    }
    return {};
}

QString withoutPatternSyntax(const QString &glob)
{
    QString encoded = glob;
    for (const char special : checkPathGlob(glob) ? QByteArray() : QByteArray("[]|^$+,("))
        encoded.replace(special, QByteArray(1, special).toPercentEncoding());
    return encoded;
}

bool matchesPathGlob(const QString &glob, const QString &path, bool holds)
{
    static const QRegularExpression wildcard(R"(\.?\*+|\$?\{[^}/]+\}+|<[^>/]+>|(?<=/):[A-Za-z_]\w*)");
    PathPlaces reached(path.size() + 1);
    reached[0] = 1;
    qsizetype done = 0;
    bool hasPlainStar = false;
    for (const QRegularExpressionMatch &found : wildcard.globalMatch(glob)) {
        QStringView text = QStringView(glob).sliced(done, found.capturedStart() - done);
        done = found.capturedEnd();
        // In "*/.*" and "*.*" the author knows globs, and the dot is a dot.
        if (found.capturedView().startsWith('.') && (hasPlainStar || !(holds || text.endsWith('/'))))
            text = QStringView(glob).sliced(found.capturedStart() - text.size(), text.size() + 1);
        hasPlainStar = hasPlainStar || found.capturedView().startsWith('*');
        const bool isStar = found.capturedView().endsWith('*');
        if (isStar && done == glob.size() && text.endsWith('/')) {
            passText(reached, path, text.chopped(1));
            if (reached.back() != 0)
                return true;
            text = u"/";
        }
        passText(reached, path, text);
        if (isStar)
            std::fill(std::ranges::find(reached, 1), reached.end(), 1);
        else
            passSegment(reached, path);
    }
    passText(reached, path, QStringView(glob).sliced(done));
    return reached.back() != 0;
}

} // namespace glovebox
