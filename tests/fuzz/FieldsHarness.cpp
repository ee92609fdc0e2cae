#include "base/Json.h"
#include "fuzz/Harness.h"
#include "gateway/ConnectionRecord.h"
#include "policy/Headline.h"
#include "policy/HostPattern.h"
#include "policy/RequestFields.h"

#include <cctype>

namespace glovebox::fuzz {

namespace {

/// By the URL standard, as servers do it: a "%" without two hexadecimal digits is itself, and no character is lost.
QString formValueOnServer(const QByteArray &text)
{
    const auto isDigit = [&text](qsizetype at) { return at < text.size() && std::isxdigit(uchar(text[at])) != 0; };
    QByteArray bytes = "=";
    for (qsizetype at = 0; at < text.size(); ++at) {
        if (text[at] == '%' && isDigit(at + 1) && isDigit(at + 2)) {
            bytes += QByteArray::fromHex(text.mid(at + 1, 2));
            at += 2;
        } else {
            bytes += text[at] == '+' ? ' ' : text[at];
        }
    }
    return QString::fromUtf8(bytes).mid(1);
}

void checkForm(const QByteArray &form)
{
    QStringList expected;
    for (const QByteArray &pair : form.split('&')) {
        if (!pair.isEmpty())
            expected += pair.contains('=') ? formValueOnServer(pair.mid(pair.indexOf('=') + 1)) : QString();
    }
    QStringList values;
    for (const Field &field : formFields(form).value_or(QList<Field>()))
        values += field.value;
    REQUIRE(values == expected);
}

qsizetype leavesOf(const QJsonValue &value)
{
    qsizetype leaves = value.isObject() || value.isArray() ? 0 : 1;
    for (const auto &item : value.toArray())
        leaves += leavesOf(item);
    for (const auto &member : value.toObject())
        leaves += leavesOf(member);
    return leaves;
}

void checkHost(const QString &text)
{
    if (const auto endpoint = explained(Endpoint::parse(text, httpPort))) {
        REQUIRE(Endpoint::parse(endpoint->toString(), 1).value_or(Endpoint()) == *endpoint);
        REQUIRE(endpoint->host.endsWith(siteOf(endpoint->host)));
        const auto pattern = HostPattern::parse(endpoint->toString());
        REQUIRE(pattern && pattern->matches(*endpoint, BarePorts::Web));
    }
    if (const auto pattern = explained(HostPattern::parse(text)))
        REQUIRE(HostPattern::parse(pattern->toString()).value_or(HostPattern()) == *pattern);
}

/// A line each for the host, the target and the content type; then the body.
void checkRequestFields(const QByteArray &input)
{
    const QByteArrayList lines = input.split('\n');
    const QByteArray body = lines.mid(3).join('\n');
    checkHost(QString::fromUtf8(lines.value(0)));
    checkForm(body);
    // Another JSON parser finds no value that the rules did not see.
    if (const auto fields = explained(bodyFields("application/json", body)); fields && parseJson(body))
        REQUIRE(leavesOf(*parseJson(body)) == fields->size());

    Request request = Request::fromTarget("POST", {"good.test", httpsPort}, true, lines.value(1));
    request.readBody(lines.value(2), body);
    const QString path = request.path + '/';
    REQUIRE(path.startsWith('/') && !path.contains("/../") && !path.contains("/./"));
    bool ambiguous = false;
    REQUIRE(request.hasAmbiguousPath ||
            normalisedPath(request.path.toUtf8().toPercentEncoding("/"), ambiguous) == request.path);
    REQUIRE(request.fields.size() <= 2 * input.size());
    REQUIRE(isShowable(request.unreadable) &&
            isShowable(headlineOf(request, effectOf(request), request.fields, "payment-request")));
    for (const Field &field : ShownRequest::of(request, 50, 200).fields)
        REQUIRE(field.value.size() <= 200);
}

} // namespace

Harness fieldsHarness()
{
    return {"fields",
            checkRequestFields,
            {"Bücher.test.:8080\n/pay/../a%20b;c?to=Zo%C3%AB&_method=PUT\napplication/x-www-form-urlencoded\n"
             "amount=49.00&currency=EUR&items[0][name]=a+b&password=x&card=4111111111111111&empty",
             "[::ffff:10.0.0.1]:443\n//v1/./orders/\napplication/vnd.api+json; charset=utf-8\n"
             R"({"total": "€49,00", "amount": 1.5e3, "to": {"iban": "a\u00e9"}, "list": [1, [true, null], {}]})",
             "https://*.shop.test:*/a\n/upload\nmultipart/form-data; boundary=\"b\"\n"
             "--b\r\nContent-Disposition: form-data; name=\"price\"\r\n\r\n12 USD\r\n"
             "--b\r\nContent-Disposition: form-data; name=f[]; filename=\"a.txt\"\r\nContent-Type: text/plain\r\n\r\n"
             "text\r\n--b--\r\n",
             "0x7f.1\n/?\ntext/plain\n[{\"a\": \"b=c&d\"}]"},
            {"%", "%zz", "%00", "%2e", "%2f", "%25", "%EF%BB%BF", "%E2%80%AE", "&", "=", "[]", "..", "::", "xn--", "。",
             "--b", "utf-16", "filename*="}};
}

} // namespace glovebox::fuzz
