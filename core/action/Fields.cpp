#include "action/Fields.h"

#include "base/Decoding.h"
#include "base/Json.h"

#include <QRegularExpression>

#include <algorithm>
#include <cmath>

namespace glovebox {

namespace {

/// What the string spells in JSON or as a Python literal, or else the string.
QJsonValue spelledValue(const QJsonValue &value)
{
    constexpr qsizetype longest = 4'000'000;
    if (!value.isString() || value.toString().size() > longest)
        return value;
    const QString text = value.toString().trimmed();
    static const QMap<QString, QJsonValue> words{{"true", true}, {"false", false},  {"null", {}},
                                                 {"none", {}},   {"undefined", {}}, {"", {}}};
    if (const auto word = words.constFind(text.left(10).toLower()); word != words.cend())
        return *word;
    for (const QString &json : {text, QString(text).replace('\'', '"')}) {
        if (const QJsonArray items = parseJson('[' + json.toUtf8() + ']').value_or(QJsonValue()).toArray();
            items.size() == 1 && !items.first().isString())
            return items.first();
    }
    return value;
}

bool isWholeNumber(const QJsonValue &value)
{
    constexpr double largestExact = 1e15;
    return value.isDouble() && std::abs(value.toDouble()) < largestExact &&
           value.toDouble() == std::floor(value.toDouble());
}

/// Clients that guess at types send the text "42" as a number.
QJsonValue asText(const QJsonValue &value)
{
    return isWholeNumber(value) ? QString::number(value.toInteger()) : value;
}

Result<QPointF> checkedPoint(double x, double y)
{
    if (x >= 0 && y >= 0 && x <= 1 && y <= 1 && (x != std::floor(x) || y != std::floor(y)))
        return badInput("The point (%1, %2) is in fractions of the screen. Give whole coordinates.", x, y);
    return QPointF(x, y);
}

} // namespace

bool Fields::has(const QString &name) const
{
    return m_object.contains(name) && !m_object[name].isNull();
}

bool Fields::isFilled(const QString &name) const
{
    const QJsonValue value = unquoted(name);
    // As values: in Qt 6.8, a bare empty array equals whatever is no array, and likewise an object.
    return has(name) && !value.isNull() && value != QJsonValue(QJsonArray()) && value != QJsonValue(QJsonObject());
}

bool Fields::isNonZero(const QString &name) const
{
    const QJsonValue value = unquoted(name);
    const QJsonArray items = value.isArray() ? value.toArray() : QJsonArray{value};
    return isFilled(name) && std::any_of(items.begin(), items.end(), [](const QJsonValue &item) {
               const QJsonValue plain = spelledValue(item);
               return !plain.isNull() && plain != 0 && plain != false;
           });
}

QString Fields::either(const QString &name, const QString &other) const
{
    const auto weight = [this](const QString &one) {
        return int(has(one)) + int(has(one) && m_object[one] != QString()) + int(isFilled(one));
    };
    return weight(other) > weight(name) ? other : name;
}

Result<> Fields::refuseUnread(const QStringList &known, const QStringList &foreign) const
{
    constexpr qsizetype maxFields = 64;
    // These are words of their own, though near to "region", "command" and "action".
    static const QStringList remarks{"reason", "comment", "caption", "context"};
    if (m_object.size() > maxFields)
        return badInput("An action has at most %1 fields.", maxFields);
    for (const QString &name : m_object.keys()) {
        if (known.contains(name) || remarks.contains(name) || !isNonZero(name))
            continue;
        // Any other field may be one that the client adds to every call.
        const QString suggestion = name.size() > 4 ? didYouMean(name, known) : QString();
        if (!suggestion.isEmpty() || foreign.contains(name) || known.contains(name, Qt::CaseInsensitive)) {
            return badInput("This action has no field %1, so nothing was done.%2 Its fields are %3.", inQuotes(name),
                            suggestion, known.join(", "));
        }
    }
    return {};
}

Result<QString> Fields::text(const QString &name, std::optional<QString> fallback) const
{
    if (!has(name) && fallback)
        return *fallback;
    if (!asText(m_object[name]).isString())
        return expected(name, "a string");
    QString value = asText(m_object[name]).toString();
    if (!value.isValidUtf16())
        return badInput("\"%1\" holds half of a surrogate pair, which is no character.", name);
    return value;
}

Result<QString> Fields::choice(const QString &name, const QStringList &choices, std::optional<QString> fallback) const
{
    if (!isFilled(name) && fallback)
        return *fallback;
    GB_LET(const QString value, text(name));
    if (QString plain = value.trimmed().toLower(); choices.contains(plain))
        return plain;
    return badInput("Unknown %1 %2.%3 The choices are %4.", name, inQuotes(value), didYouMean(value, choices),
                    choices.join(", "));
}

Result<QByteArray> Fields::bytes(const QString &name) const
{
    GB_LET(const QString base64, text(name));
    const auto decoded = QByteArray::fromBase64Encoding(base64.toLatin1().simplified().replace(' ', ""),
                                                        QByteArray::AbortOnBase64DecodingErrors);
    if (!decoded)
        return expected(name, "base64");
    return *decoded;
}

Result<bool> Fields::flag(const QString &name, bool fallback) const
{
    const QJsonValue value = unquoted(name);
    if (!isFilled(name))
        return fallback;
    if (!value.isBool() && value != 0 && value != 1)
        return expected(name, "true or false");
    return value == true || value == 1;
}

Result<double> Fields::number(const QString &name, std::optional<double> fallback) const
{
    if (!isFilled(name) && fallback)
        return *fallback;
    if (!unquoted(name).isDouble())
        return expected(name, "a number");
    return unquoted(name).toDouble();
}

Result<int> Fields::integer(const QString &name, int least, int most, std::optional<int> fallback) const
{
    if (fallback && least > 0 && unquoted(name) == 0)
        return *fallback;
    const auto value = number(name, fallback);
    if (!value || *value != std::floor(*value) || *value < least || *value > most)
        return expected(name, formatted("a whole number from %1 to %2", least, most));
    return static_cast<int>(*value);
}

Result<std::chrono::milliseconds> Fields::seconds(const QString &name, std::chrono::seconds most,
                                                  std::optional<double> fallback) const
{
    const auto value = number(name, fallback);
    if (!value || *value < 0 || *value > static_cast<double>(most.count()))
        return expected(name, formatted("a number of seconds from 0 to %1", most.count()));
    return std::chrono::milliseconds(std::llround(*value * 1000));
}

Result<QJsonArray> Fields::list(const QString &name, qsizetype most) const
{
    const QJsonValue value = unquoted(name);
    if (!value.isArray() || value.toArray().size() > most)
        return expected(name, formatted("a list of at most %1 items", most));
    return value.toArray();
}

Result<QJsonObject> Fields::object(const QString &name) const
{
    if (isFilled(name) && !unquoted(name).isObject())
        return expected(name, "an object");
    return unquoted(name).toObject();
}

Result<QList<double>> Fields::numbers(const QString &name, qsizetype count) const
{
    static const QRegularExpression brackets(R"(\A\s*\(|\)\s*\z)");
    const QJsonValue value = unquoted(name);
    const QJsonArray items =
        (value.isString() ? spelledValue(QString('[' + value.toString().remove(brackets) + ']')) : value).toArray();
    QList<double> values;
    for (qsizetype i = 0; items.size() == count && i < count; ++i) {
        if (const QJsonValue item = spelledValue(items[i]); item.isDouble())
            values += item.toDouble();
    }
    if (values.size() != count)
        return expected(name, formatted("a list of %1 numbers", count));
    return values;
}

Result<QStringList> Fields::texts(const QString &name) const
{
    const QJsonValue value = unquoted(name);
    QStringList items;
    for (const auto &item : value.toArray()) {
        if (const QJsonValue text = asText(item); text.isString())
            items += text.toString();
    }
    if (!value.isArray() || items.size() != value.toArray().size())
        return expected(name, "a list of strings");
    return items;
}

Result<QPointF> Fields::point(const QString &name) const
{
    if (const QJsonValue value = unquoted(name); value[u"x"].isDouble() || value[u"x"].isString())
        return Fields(value.toObject()).point("x", "y");
    GB_LET(const auto pair, numbers(name, 2));
    return checkedPoint(pair[0], pair[1]);
}

Result<QPointF> Fields::point(const QString &xName, const QString &yName) const
{
    GB_LET(const double x, number(xName));
    GB_LET(const double y, number(yName));
    return checkedPoint(x, y);
}

Result<Chord> Fields::chord(const QString &name, LetterCase letterCase) const
{
    if (!unquoted(name).isArray())
        return text(name).and_then([&](const QString &names) { return parseChord(names, letterCase); });
    GB_LET(const QStringList names, texts(name));
    return parseChord(names, letterCase);
}

Result<Action> Fields::presses(const QString &name, LetterCase letterCase, int repeat) const
{
    const auto fromText = [&](const QString &names) { return parseKeyPresses(names, letterCase); };
    const auto fromList = [&](const QStringList &names) { return parseKeyPresses(names, letterCase); };
    GB_LET(const QList<Chord> chords,
           unquoted(name).isArray() ? texts(name).and_then(fromList) : text(name).and_then(fromText));
    if (chords.size() * repeat > maxKeyRepeats)
        return badInput("An action has at most %1 key presses.", maxKeyRepeats);
    Action action;
    for (qsizetype i = 0; i < chords.size() * repeat; ++i) {
        const Chord &chord = chords[i % chords.size()];
        auto *last = action.gestures.empty() ? nullptr : std::get_if<gesture::Press>(&action.gestures.back());
        if (last && last->chord == chord)
            ++last->repeat;
        else
            action.gestures.emplace_back(gesture::Press{chord});
    }
    return action;
}

Result<Chord> Fields::heldKeys(const QString &name) const
{
    // A lone space names the space bar.
    if (!isFilled(name) && m_object[name] != " ")
        return Chord();
    return chord(name, LetterCase::Ignored);
}

Result<QPoint> Fields::direction(const QString &name) const
{
    GB_LET(const QString way, choice(name, {"up", "down", "left", "right"}));
    return QPoint(int(way == "right") - int(way == "left"), int(way == "down") - int(way == "up"));
}

Result<gesture::Type> Fields::typedText(const QString &name) const
{
    GB_LET(QString value, text(name));
    if (value.size() > maxTypedTextLength)
        return badInput("\"%1\" is longer than the limit of %2 characters.", name, maxTypedTextLength);
    value = withPlainLineEnds(value);
    const auto isControl = [](QChar c) { return c.category() == QChar::Other_Control && c != '\n' && c != '\t'; };
    if (const auto *control = std::find_if(value.cbegin(), value.cend(), isControl); control != value.cend()) {
        return badInput("\"%1\" holds the control character %2, which cannot be typed. Press a key instead.", name,
                        visibleText(*control));
    }
    return gesture::Type{UntrustedText(value)};
}

QJsonValue Fields::unquoted(const QString &name) const
{
    return spelledValue(m_object[name]);
}

Failure Fields::expected(const QString &name, const QString &what) const
{
    if (!has(name))
        return badInput("\"%1\" is missing; it must be %2.", name, what);
    return badInput("\"%1\" must be %2, not %3.", name, what, visibleText(elided(toJson(m_object[name]), 60)));
}

Result<int> notchesFor(double pixels)
{
    constexpr double pixelsPerNotch = 100;
    const double notches = std::max(std::round(std::abs(pixels) / pixelsPerNotch), pixels == 0 ? 0.0 : 1.0);
    if (notches > maxNotches)
        return badInput("A scroll covers at most %1 pixels.", maxNotches * pixelsPerNotch);
    return static_cast<int>(std::copysign(notches, pixels));
}

} // namespace glovebox
