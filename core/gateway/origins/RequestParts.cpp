#include "gateway/origins/RequestParts.h"

#include "base/Decoding.h"
#include "base/Units.h"
#include "gateway/ConnectionRecord.h"
#include "http/Inflater.h"

#include <QRegularExpression>

namespace glovebox {

namespace {

Field asShown(const Field &field)
{
    return ShownRequest::of({.fields = {field}}, 1, field.value.size()).fields.first();
}

} // namespace

QString RequestPart::shownName() const
{
    return asShown(field).name;
}

QString RequestPart::subject() const
{
    switch (kind) {
    case Kind::Field:
        return "The field " + inQuotes(shownName());
    case Kind::FieldName:
        return "A field's name";
    case Kind::Address:
        return "The address";
    case Kind::Header:
        return "A header";
    case Kind::Body:
        return "The body";
    }
    return {};
}

bool RequestPart::mayQuote(const QString &decoded) const
{
    Field plain = field;
    plain.value = decoded;
    return (kind == Kind::Field || kind == Kind::Address) && asShown(field).value == field.value &&
           asShown(plain).value == decoded;
}

QList<RequestPart> partsOf(const GuestRequest &request)
{
    using Kind = RequestPart::Kind;
    constexpr qsizetype shortestMark = 6;
    constexpr qsizetype overhead = 32;
    // The same in every request, or said by the server first.
    static const QRegularExpression routine(
        R"(\A(host|accept(-encoding|-language)?|content-(type|length)|if-(none-match|modified-since)|range|sec-fetch-\w+)\z)",
        QRegularExpression::CaseInsensitiveOption);
    QList<RequestPart> parts;
    qsizetype room = MiB;
    const auto add = [&](Kind kind, const QString &text, const Field &field = {}) {
        if (text.size() < shortestMark || room <= 0)
            return;
        parts += RequestPart{kind, text.left(room), field};
        room -= text.size() + overhead;
    };
    const Request &facts = request.facts;
    add(Kind::Address, facts.endpoint.host + facts.literalPath);
    for (const auto &[name, value] : request.head.headers) {
        if (!QString::fromLatin1(name).contains(routine))
            add(Kind::Header, textOfUtf8(value));
    }
    if (facts.hasUnreadableQuery)
        add(Kind::FieldName, textOfUtf8(request.head.target.mid(request.head.target.indexOf('?'))));
    for (const Field &field : facts.fields) {
        add(Kind::Field, field.value, field);
        add(Kind::FieldName, field.name);
    }
    if (facts.isUpload || !facts.unreadable.isEmpty()) {
        const QByteArray start = request.body.left(MiB);
        const bool isPacked = request.head.has("Content-Encoding") || start.startsWith("\x1f\x8b");
        add(Kind::Body, textOfUtf8((isPacked ? Inflater().unpack(start).value_or(start) : start).left(MiB)));
    }
    return parts;
}

} // namespace glovebox
