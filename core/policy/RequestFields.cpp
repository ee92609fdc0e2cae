#include "policy/RequestFields.h"

#include "base/Decoding.h"
#include "base/Json.h"

#include <QRegularExpression>
#include <QSet>

#include <nlohmann/json.hpp>

namespace glovebox {

namespace {

constexpr qsizetype maxFields = 10'000;
constexpr qsizetype maxFieldNameLength = 1024;

Failure tooManyFields()
{
    return badInput("The request has more than %1 fields.", maxFields);
}

Field namedField(QString name, const QString &value)
{
    static const QRegularExpression index(R"(\[[0-9]*\])");
    const bool isListItem = name.contains('[') && name.contains(index);
    if (name.contains('['))
        name.remove(index).replace('[', '.').remove(']');
    return {name, value, false, isListItem};
}

/// Reads JSON as events, because a document would hide repeated keys and round long numbers.
class JsonFieldReader : public nlohmann::json_sax<nlohmann::json> {
public:
    QList<Field> fields;

    bool null() override { return add("null"); }
    bool boolean(bool value) override { return add(value ? "true" : "false"); }
    bool number_integer(number_integer_t value) override { return add(QString::number(value)); }
    bool number_unsigned(number_unsigned_t value) override { return add(QString::number(value)); }
    bool number_float(number_float_t, const string_t &text) override
    {
        // The parser hands over the locale's decimal sign.
        return add(QString::fromStdString(text).replace(',', '.'));
    }
    bool string(string_t &text) override { return add(textOfUtf8(text)); }
    bool binary(binary_t &) override { return false; }
    bool start_object(std::size_t) override { return enter(false); }
    bool start_array(std::size_t) override { return enter(true); }
    bool end_object() override { return leave(); }
    bool end_array() override { return leave(); }
    bool parse_error(std::size_t, const std::string &, const nlohmann::json::exception &) override { return false; }

    bool key(string_t &text) override
    {
        Level &level = m_levels.last();
        const QString key = textOfUtf8(text);
        if (level.keys.contains(key))
            return false;
        level.keys += key;
        level.name = level.prefix.isEmpty() ? key : level.prefix + '.' + key;
        return level.name.size() <= maxFieldNameLength;
    }

private:
    struct Level {
        QString prefix;
        QString name;
        bool inList = false;
        QSet<QString> keys;
    };

    bool add(const QString &value)
    {
        fields += {m_levels.last().name, value, false, m_levels.last().inList};
        return fields.size() <= maxFields;
    }

    bool enter(bool isList)
    {
        const Level &outer = m_levels.last();
        m_levels += Level{outer.name, outer.name, isList || outer.inList};
        return m_levels.size() <= deepestJson;
    }

    bool leave()
    {
        m_levels.removeLast();
        return true;
    }

    QList<Level> m_levels{Level()};
};

Result<QList<Field>> jsonFields(const QByteArray &body)
{
    JsonFieldReader reader;
    if (body.contains('\0') || !nlohmann::json::sax_parse(body.begin(), body.end(), &reader))
        return badInput("The JSON body is malformed, repeats a key, or is too large to read.");
    return reader.fields;
}

Result<Field> multipartField(const QByteArray &part)
{
    static const QRegularExpression headers(
        R"re(\A\r\nContent-Disposition: *form-data; *name=(?|"([^"\\\r\n]*)"|([\w.-]+))(; *filename="([^"\r\n]*)")?)re"
        R"re((\r\nContent-(Type: *(?!multipart)[^\r\n]*|Length: *\d+|Transfer-Encoding: *(binary|[78]bit)))*\z)re",
        QRegularExpression::CaseInsensitiveOption);
    const qsizetype end = part.indexOf("\r\n\r\n");
    const QRegularExpressionMatch match = headers.match(QString::fromUtf8(part.left(std::max<qsizetype>(end, 0))));
    if (!match.hasMatch())
        return badInput("A part of the multipart body has headers that cannot be read with certainty.");
    const QByteArray content = part.mid(end + 4);
    const bool isFile = match.capturedLength(2) > 0 && (match.capturedLength(3) > 0 || !content.isEmpty());
    Field field = namedField(match.captured(1), isFile ? match.captured(3) : textOfUtf8(content));
    field.isFile = isFile;
    return field;
}

Result<QList<Field>> multipartFields(const QByteArray &contentType, const QByteArray &body)
{
    static const QRegularExpression parameter(R"re(; *boundary=(?|"([^"\\]{1,70})"|([^\s;,"]{1,70})) *(;|\z))re",
                                              QRegularExpression::CaseInsensitiveOption);
    const QByteArray delimiter = "--" + parameter.match(QString::fromLatin1(contentType)).captured(1).toLatin1();
    const auto malformed = [] { return badInput("The multipart body is malformed."); };
    if (delimiter == "--" || contentType.toLower().count("boundary=") != 1 || !body.startsWith(delimiter))
        return malformed();
    QList<Field> fields;
    for (qsizetype start = delimiter.size(); body.mid(start, 2) != "--";) {
        const qsizetype next = body.indexOf(delimiter, start);
        if (next < start + 2 || body.mid(next - 2, 2) != "\r\n")
            return malformed();
        GB_LET(const Field field, multipartField(body.mid(start, next - 2 - start)));
        fields += field;
        if (fields.size() > maxFields)
            return tooManyFields();
        start = next + delimiter.size();
    }
    if (body.count(delimiter) != fields.size() + 1)
        return malformed();
    return fields;
}

} // namespace

Result<QList<Field>> formFields(const QByteArray &untrusted)
{
    if (untrusted.count('&') >= maxFields)
        return tooManyFields();
    const auto decoded = [](QByteArray text) { return textOfUtf8(percentDecoded(text.replace('+', ' '))); };
    QList<Field> fields;
    for (const QByteArray &pair : untrusted.split('&')) {
        const qsizetype equals = pair.indexOf('=');
        if (equals >= 0)
            fields += namedField(decoded(pair.left(equals)), decoded(pair.mid(equals + 1)));
        else if (!pair.isEmpty())
            fields += namedField(decoded(pair), {});
    }
    return fields;
}

Result<QList<Field>> bodyFields(const QByteArray &contentType, const QByteArray &untrusted)
{
    static const QRegularExpression otherCharset(R"(charset\s*=\s*"?+(?!utf-?8|us-ascii|iso-8859-1))");
    const QByteArray type = contentType.split(';').first().trimmed().toLower();
    if (QString::fromLatin1(contentType).toLower().contains(otherCharset))
        return badInput("The body is not in UTF-8.");
    if (type == "multipart/form-data")
        return multipartFields(contentType, untrusted);
    if (type == "application/graphql")
        return QList<Field>{{"query", textOfUtf8(untrusted)}};
    if (type.endsWith("json"))
        return jsonFields(untrusted);
    // Many servers read JSON whatever the type says, and curl labels it as a form unless told otherwise.
    const QByteArray start = untrusted.trimmed().left(1);
    const bool isForm = type == "application/x-www-form-urlencoded";
    if ((start == "{" || start == "[") && (isForm || type == "text/plain" || type.isEmpty())) {
        GB_LET(QList<Field> fields, jsonFields(untrusted));
        if (isForm && untrusted.contains('=')) {
            GB_LET(const QList<Field> asForm, formFields(untrusted));
            fields += asForm;
        }
        return fields;
    }
    if (isForm)
        return formFields(untrusted);
    return badInput("The body is of type %1, which has no fields.", inQuotes(QString::fromLatin1(type)));
}

} // namespace glovebox
