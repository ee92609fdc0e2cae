#include "config/TomlValue.h"

#include "base/Decoding.h"
#include "base/Files.h"
#include "base/Units.h"

#include <QRegularExpression>

#include <toml++/toml.h>

#include <algorithm>

namespace glovebox {

constexpr int deepestToml = 32;

struct TomlConverter {
    static TomlValue convert(const toml::node &node, TomlValue value, int depth = 0)
    {
        if (depth > deepestToml)
            throw toml::parse_error("Tables and lists are nested too deeply", node.source());
        using Type = TomlValue::Type;
        value.m_line = static_cast<int>(node.source().begin.line);
        if (const auto *table = node.as_table()) {
            value.m_type = Type::Table;
            std::vector<TomlValue> members;
            for (const auto &[key, member] : *table)
                members.push_back(convert(member, value[textOfUtf8(key.str())], depth + 1));
            std::ranges::sort(members, {}, [](const TomlValue &one) { return std::pair(one.line(), one.key()); });
            value.m_children = std::move(members);
        } else if (const auto *list = node.as_array()) {
            const TomlValue place = value;
            value.m_type = Type::List;
            for (const toml::node &item : *list)
                value.m_children.push_back(convert(item, place, depth + 1));
        } else if (const auto *text = node.as_string()) {
            value.m_type = Type::Text;
            value.m_scalar = textOfUtf8(text->get());
        } else if (const auto *integer = node.as_integer()) {
            value.m_type = Type::Integer;
            value.m_scalar = static_cast<qint64>(integer->get());
        } else if (const auto *real = node.as_floating_point()) {
            value.m_type = Type::Real;
            value.m_scalar = real->get();
        } else if (const auto *boolean = node.as_boolean()) {
            value.m_type = Type::Boolean;
            value.m_scalar = boolean->get();
        } else {
            value.m_type = Type::Date;
        }
        return value;
    }
};

namespace {

/// Word processors and web pages put in characters that look right and are not TOML.
QString lookalikeHint(const QString &line)
{
    if (std::ranges::any_of(line, [](QChar c) { return c >= u'‘' && c <= u'‟'; }))
        return " The line has curly quotes; use straight ones.";
    // The line is not quoted, since it may hold a password.
    const auto isInvisible = [](QChar c) {
        return c.unicode() > 0x7f && !c.isSurrogate() && (c.isSpace() || !c.isPrint());
    };
    if (const auto *found = std::ranges::find_if(line, isInvisible); found != line.end()) {
        return formatted(" The line has an invisible character, %1, in column %2.", visibleText(*found),
                         found - line.begin() + 1);
    }
    if (line.contains('\\') && line.contains('"'))
        return " Text with backslashes goes in 'single quotes'.";
    return {};
}

/// toml++ bounds the nesting of values but not the parts of a dotted key, and overflows the stack on many.
Result<> checkDottedKeys(const QString &text, const QString &origin)
{
    static const QRegularExpression manyParts(
        formatted(R"((?:\.[ \t]*+(?:[^\s."'=,]++|"(?:[^"\\\n]++|\\.)*+"|'[^'\n]*+')[ \t]*+){%1})", 2 * deepestToml));
    const QRegularExpressionMatch match = manyParts.match(text);
    if (match.isValid() && !match.hasMatch())
        return {};
    return badInput("%1:%2: A name has too many parts with dots between them.", origin,
                    text.left(match.capturedStart()).count('\n') + 1);
}

} // namespace

Result<TomlValue> TomlValue::parse(const QByteArray &content, const QString &origin)
{
    TomlValue root;
    root.m_origin = visibleText(origin);
    const auto text = decodeText(content);
    if (!text)
        return within(root.m_origin, text.error());
    GB_TRY(checkDottedKeys(*text, root.m_origin));
    try {
        return TomlConverter::convert(toml::parse(text->toStdString()), root);
    } catch (const toml::parse_error &error) {
        const qsizetype line = error.source().begin.line;
        return badInput("%1:%2: %3.%4", root.m_origin, line, visibleText(formatted("%1", error.description())),
                        lookalikeHint(text->section('\n', line - 1, line - 1)));
    }
}

TomlValue TomlValue::operator[](const QString &key) const
{
    if (const auto member = std::ranges::find(m_children, key, &TomlValue::key);
        isTable() && member != m_children.end())
        return *member;
    TomlValue absent;
    absent.m_origin = m_origin;
    absent.m_path = m_path.isEmpty() ? key : m_path + '.' + key;
    absent.m_key = key;
    absent.m_line = m_line;
    return absent;
}

std::vector<TomlValue> TomlValue::oneOrMany() const
{
    if (!isPresent())
        return {};
    return isList() ? m_children : std::vector{*this};
}

Result<> TomlValue::expectTable(const QStringList &knownKeys) const
{
    if (isPresent() && !isTable())
        return mismatch("a table");
    for (const TomlValue &member : m_children) {
        if (knownKeys.contains(member.key()))
            continue;
        const QString suggestion = didYouMean(member.key(), knownKeys);
        return member.error("Unknown key." +
                            (suggestion.isEmpty() ? " The keys here are " + knownKeys.join(", ") + '.' : suggestion));
    }
    return {};
}

Result<QString> TomlValue::toText() const
{
    if (m_type != Type::Text)
        return mismatch("text in quotes");
    return std::get<QString>(m_scalar);
}

Result<QStringList> TomlValue::toTextList() const
{
    QStringList texts;
    for (const TomlValue &item : oneOrMany()) {
        GB_LET(const QString text, item.toText());
        texts += text;
    }
    return texts;
}

Result<QString> TomlValue::toChoice(const QStringList &choices) const
{
    if (m_type != Type::Text)
        return mismatch("one of " + choices.join(", ") + ", in quotes");
    const QString text = std::get<QString>(m_scalar).trimmed();
    for (const QString &choice : choices) {
        if (choice.compare(text, Qt::CaseInsensitive) == 0)
            return choice;
    }
    return error(formatted("%1 is not one of %2.%3", inQuotes(text), choices.join(", "), didYouMean(text, choices)));
}

Result<bool> TomlValue::toBoolean() const
{
    if (!isBoolean())
        return mismatch("true or false");
    return std::get<bool>(m_scalar);
}

Result<double> TomlValue::toNumber() const
{
    if (!isNumber())
        return mismatch("a number");
    return m_type == Type::Real ? std::get<double>(m_scalar) : static_cast<double>(std::get<qint64>(m_scalar));
}

Result<qint64> TomlValue::toInteger(qint64 least, qint64 most) const
{
    if (m_type != Type::Integer || std::get<qint64>(m_scalar) < least || std::get<qint64>(m_scalar) > most)
        return mismatch(formatted("a whole number from %1 to %2, without quotes", least, most));
    return std::get<qint64>(m_scalar);
}

Result<qint64> TomlValue::toSize() const
{
    if (m_type != Type::Text)
        return mismatch("a size with its unit, such as \"64KiB\"");
    return placed(parseSize(std::get<QString>(m_scalar)));
}

Result<std::chrono::milliseconds> TomlValue::toDuration() const
{
    if (m_type != Type::Text)
        return mismatch("a length of time with its unit, such as \"10m\"");
    return placed(parseDuration(std::get<QString>(m_scalar)));
}

Failure TomlValue::error(const QString &problem) const
{
    const QString key = m_path.isEmpty() ? QString() : visibleText(m_path) + ": ";
    return badInput("%1:%2: %3%4", m_origin, std::max(m_line, 1), key, problem);
}

Failure TomlValue::mismatch(const QString &expected) const
{
    return error((isPresent() ? "Expected " : "Missing; expected ") + expected + '.');
}

} // namespace glovebox
