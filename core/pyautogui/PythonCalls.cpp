#include "pyautogui/PythonCalls.h"

#include "base/Decoding.h"
#include "base/Json.h"
#include "base/Units.h"

#include <QHash>
#include <QRegularExpression>

#include <cmath>

namespace glovebox {

namespace {

constexpr qsizetype maxPythonLength = MiB;
constexpr size_t maxPythonCalls = 1000;
constexpr int deepestPythonList = 8;

class PythonReader {
public:
    explicit PythonReader(QString source) : m_source(withPlainLineEnds(std::move(source))) {}

    Result<std::vector<PythonCall>> readAll()
    {
        for (skipBlank(true); !atEnd(); skipBlank(true)) {
            GB_TRY(readStatement());
            skipBlank(false);
            if (!atEnd() && !take(';') && !take('\n'))
                return unexpected();
            if (m_calls.size() > maxPythonCalls)
                return badInput("It makes more than %1 calls.", maxPythonCalls);
        }
        return std::move(m_calls);
    }

private:
    bool atEnd() const { return m_at >= m_source.size(); }
    QChar peek(qsizetype ahead = 0) const { return m_at + ahead < m_source.size() ? m_source[m_at + ahead] : QChar(); }

    bool take(QChar wanted)
    {
        const bool isThere = peek() == wanted;
        m_at += isThere ? 1 : 0;
        return isThere;
    }

    template <typename Predicate>
    QString takeWhile(Predicate wanted)
    {
        const qsizetype start = m_at;
        while (!atEnd() && wanted(peek()))
            ++m_at;
        return m_source.sliced(start, m_at - start);
    }

    void skipBlank(bool acrossLines)
    {
        while (true) {
            if (peek() == '#')
                takeWhile([](QChar c) { return c != '\n'; });
            else if (peek() == '\\' && peek(1) == '\n')
                m_at += 2;
            else if (!take(' ') && !take('\t') && !(acrossLines && take('\n')))
                return;
        }
    }

    Failure unexpected() const
    {
        const QString rest = m_source.mid(m_at, 30).section('\n', 0, 0);
        return badInput("Line %1 is more than a call with plain values, at %2.", m_source.left(m_at).count('\n') + 1,
                        rest.isEmpty() ? "its end" : inQuotes(rest));
    }

    QString takeName()
    {
        if (!peek().isLetter() && peek() != '_')
            return {};
        return takeWhile([](QChar c) { return c.isLetterOrNumber() || c == '_' || c == '.'; });
    }

    bool atString() const
    {
        const qsizetype prefix = QStringView(u"rRuU").contains(peek()) ? 1 : 0;
        return peek(prefix) == '"' || peek(prefix) == '\'';
    }

    Result<> readStatement()
    {
        if (atString())
            return readValue(0).map([](const QJsonValue &) {});
        const qsizetype start = m_at;
        const QString name = takeName();
        skipBlank(false);
        if (name == "import" || name == "from") {
            // Under another name, a call would not be what it seems.
            if (takeWhile([](QChar c) { return c != ';' && c != '\n' && c != '#'; }).simplified().contains(" as ")) {
                m_at = start;
                return unexpected();
            }
            return {};
        }
        if (!name.isEmpty() && take('=')) {
            skipBlank(false);
            GB_LET(const QJsonValue value, readValue(0));
            m_variables[name] = value;
            return {};
        }
        if (!name.isEmpty() && take('('))
            return readArguments(m_calls.emplace_back(PythonCall{name}));
        if (name == "pass")
            return {};
        m_at = start;
        return unexpected();
    }

    Result<> readArguments(PythonCall &call)
    {
        for (skipBlank(true); !take(')'); skipBlank(true)) {
            const qsizetype start = m_at;
            const QString name = takeName();
            skipBlank(true);
            const bool isNamed = !name.isEmpty() && take('=');
            if (!isNamed)
                m_at = start;
            const bool isSpread = !isNamed && take('*');
            skipBlank(true);
            GB_LET(const QJsonValue value, readValue(1));
            if ((isSpread && !value.isArray()) || call.named.size() > 32)
                return unexpected();
            if (isNamed)
                call.named[name] = value;
            else
                for (const auto &item : isSpread ? value.toArray() : QJsonArray{value})
                    call.positional.append(item);
            skipBlank(true);
            if (!take(',') && peek() != ')')
                return unexpected();
        }
        return {};
    }

    Result<QJsonValue> readValue(int depth)
    {
        if (atString()) {
            QString text;
            for (; atString(); skipBlank(depth > 0)) {
                GB_LET(const QString part, readString());
                text += part;
            }
            return text;
        }
        if (depth < deepestPythonList && (peek() == '[' || peek() == '('))
            return readList(depth + 1);
        if (const QString name = takeName(); !name.isEmpty())
            return valueOf(name);
        const qsizetype start = m_at;
        bool isNumber = false;
        const double number =
            takeWhile([](QChar c) { return QStringView(u"0123456789+-.eE").contains(c); }).toDouble(&isNumber);
        if (isNumber && std::isfinite(number))
            return number;
        m_at = start;
        return unexpected();
    }

    Result<QJsonValue> valueOf(const QString &name)
    {
        if (name == "True" || name == "False")
            return name == "True";
        if (name == "None")
            return QJsonValue();
        QJsonValue value = m_variables.value(name, QJsonObject{{"name", name}});
        // Lists of lists of one variable would otherwise grow without bound.
        m_substituted += toJson(value).size();
        if (m_substituted > 2 * m_source.size() + KiB)
            return badInput("Its variables expand to more than twice its length.");
        return value;
    }

    Result<QJsonValue> readList(int depth)
    {
        const QChar close = m_source[m_at++] == '[' ? ']' : ')';
        QJsonArray items;
        bool hasComma = false;
        for (skipBlank(true); !take(close); skipBlank(true)) {
            GB_LET(const QJsonValue item, readValue(depth));
            items.append(item);
            skipBlank(true);
            if (take(','))
                hasComma = true;
            else if (peek() != close)
                return unexpected();
        }
        return close == ')' && items.size() == 1 && !hasComma ? items.at(0) : QJsonValue(items);
    }

    Result<QString> readString()
    {
        const bool isRaw = take('r') || take('R');
        std::ignore = take('u') || take('U');
        const QChar quote = peek();
        const QString close(peek(1) == quote && peek(2) == quote ? 3 : 1, quote);
        m_at += close.size();
        QString text;
        while (!QStringView(m_source).mid(m_at).startsWith(close)) {
            if (atEnd() || (peek() == '\n' && close.size() == 1))
                return unexpected();
            if (!take('\\')) {
                text += m_source[m_at++];
            } else if (atEnd()) {
                return unexpected();
            } else if (isRaw) {
                text += '\\' + QString(m_source[m_at++]);
            } else {
                GB_LET(const QString escaped, readEscape());
                text += escaped;
            }
        }
        m_at += close.size();
        return text;
    }

    Result<QString> readEscape()
    {
        static const QRegularExpression numeric(R"(\A([0-7]{1,3}|x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8}))");
        if (const QString digits = numeric.match(m_source.mid(m_at, 9)).captured(); !digits.isEmpty()) {
            const char32_t code = digits[0].isDigit() ? digits.toUInt(nullptr, 8) : digits.mid(1).toUInt(nullptr, 16);
            if (code > QChar::LastValidCodePoint)
                return unexpected();
            m_at += digits.size();
            return QString(QStringView(QChar::fromUcs4(code)).toString());
        }
        if (QStringView(u"xuUN").contains(peek()))
            return unexpected();
        const QChar letter = m_source[m_at++];
        if (const qsizetype index = QStringView(u"abfnrtv\\'\"").indexOf(letter); index >= 0)
            return QString(QStringView(u"\a\b\f\n\r\t\v\\'\"")[index]);
        return letter == '\n' ? QString() : '\\' + QString(letter);
    }

    QString m_source;
    qsizetype m_at = 0;
    qsizetype m_substituted = 0;
    QHash<QString, QJsonValue> m_variables;
    std::vector<PythonCall> m_calls;
};

} // namespace

Result<std::vector<PythonCall>> readPythonCalls(const QString &untrusted)
{
    if (untrusted.size() > maxPythonLength)
        return badInput("It is longer than %1.", describeSize(maxPythonLength));
    return PythonReader(untrusted).readAll();
}

QString pythonString(const QString &text)
{
    QString literal = "'";
    for (const char32_t code : text.toStdU32String()) {
        if (code == U'\'' || code == U'\\')
            literal += '\\';
        if (code == U'\n')
            literal += "\\n";
        else if (code >= U' ' && code <= U'~')
            literal += QChar(code);
        else if (code <= 0xffff)
            literal += "\\u" + QString::number(code, 16).rightJustified(4, '0');
        else
            literal += "\\U" + QString::number(code, 16).rightJustified(8, '0');
    }
    return literal + '\'';
}

} // namespace glovebox
