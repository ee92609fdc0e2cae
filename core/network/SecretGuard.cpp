#include "network/SecretGuard.h"

#include "base/Decoding.h"
#include "base/Json.h"

#include <algorithm>

namespace glovebox {

namespace {

QByteArray jsonEscaped(const QByteArray &value)
{
    return toJson(QJsonArray{QString::fromUtf8(value)}).sliced(2).chopped(2);
}

/// The ways in which a server commonly repeats a value.
QByteArrayList echoesOf(const QByteArray &value)
{
    const QByteArray html = QString::fromUtf8(value).toHtmlEscaped().toUtf8();
    QByteArray asciiJson;
    for (const QChar c : QString::fromUtf8(jsonEscaped(value)))
        asciiJson += c.unicode() < 0x80 ? QByteArray(1, c.toLatin1())
                                        : "\\u" + QByteArray::number(c.unicode(), 16).rightJustified(4, '0');
    return {value,
            value.toPercentEncoding(),
            value.toPercentEncoding().replace("%20", "+"),
            jsonEscaped(value),
            jsonEscaped(value).replace('/', "\\/"),
            asciiJson,
            jsonEscaped(value).replace('&', "\\u0026").replace('<', "\\u003c").replace('>', "\\u003e"),
            value.toPercentEncoding("!'()*"),
            QByteArray(html).replace('\'', "&#039;"),
            html,
            QByteArray(html).replace('\'', "&#39;"),
            QByteArray(html).replace('\'', "&#x27;"),
            QByteArray(html).replace('\'', "&apos;"),
            value.toBase64(QByteArray::OmitTrailingEquals)};
}

QByteArray xmlWithValue(const QByteArray &xml, const Secret &secret)
{
    const QByteArray escaped = QString::fromUtf8(secret.value).toHtmlEscaped().toUtf8().replace('\'', "&apos;");
    const QByteArray literal = QByteArray(secret.value).replace("]]>", "]]]]><![CDATA[>");
    QByteArray result;
    bool isCdata = false;
    for (qsizetype at = 0; at < xml.size(); isCdata = !isCdata) {
        const qsizetype found = xml.indexOf(isCdata ? "]]>" : "<![CDATA[", at);
        const qsizetype end = found < 0 ? xml.size() : found;
        result += xml.sliced(at, end - at).replace(secret.placeholder, isCdata ? literal : escaped);
        at = end;
    }
    return result;
}

/// With the value as a body of its type spells it.
QByteArray bodyWithValue(const GuestRequest &request, const Secret &secret)
{
    QByteArray body = request.body;
    if (!request.isWhole || !body.contains(secret.placeholder))
        return body;
    const QByteArray type = request.head.value("Content-Type").toLower().split(';').first().trimmed();
    const QByteArray start = body.trimmed().left(1);
    // curl labels whatever it sends as a form.
    if (!request.head.has("Content-Encoding") && (type.endsWith("/xml") || type.endsWith("+xml") || start == "<"))
        return xmlWithValue(body, secret);
    if (!request.facts.unreadable.isEmpty())
        return body;
    return body.replace(secret.placeholder, type.startsWith("multipart/")  ? secret.value
                                            : start == "{" || start == "[" ? jsonEscaped(secret.value)
                                                                           : secret.value.toPercentEncoding());
}

} // namespace

std::optional<QByteArray> basicCredentials(const QByteArray &header)
{
    return header.left(6).toLower() == "basic " ? std::optional(QByteArray::fromBase64(header.mid(6))) : std::nullopt;
}

void Scrubber::add(const QByteArray &text, const QByteArray &replacement)
{
    if (m_replacements.contains(std::pair(text, replacement)))
        return;
    m_replacements.emplace_back(text, replacement);
    std::ranges::sort(m_replacements, std::greater(), [](const auto &one) { return one.first.size(); });
}

QByteArray Scrubber::scrubWhole(QByteArray bytes) const
{
    for (const auto &[text, replacement] : m_replacements)
        bytes.replace(text, replacement);
    return bytes;
}

qsizetype Scrubber::lengthToHold(const QByteArray &bytes) const
{
    qsizetype held = 0;
    for (const auto &[text, replacement] : m_replacements) {
        for (qsizetype length = std::min(text.size() - 1, bytes.size()); length > held; --length) {
            if (bytes.endsWith(QByteArrayView(text).first(length)))
                held = length;
        }
    }
    return held;
}

QByteArray Scrubber::scrub(const QByteArray &piece, Hold hold)
{
    const QByteArray bytes = scrubWhole(m_held + piece);
    const qsizetype longest = m_replacements.isEmpty() ? 1 : m_replacements.first().first.size();
    m_held = bytes.right(hold == Hold::Always ? longest - 1 : lengthToHold(bytes));
    return bytes.chopped(m_held.size());
}

bool Scrubber::detects(const QByteArray &piece)
{
    const QByteArray bytes = m_held + piece;
    m_held = bytes.right(lengthToHold(bytes));
    return std::ranges::any_of(m_replacements, [&](const auto &one) { return bytes.contains(one.first); });
}

SecretGuard::SecretGuard(QList<Secret> secrets, Endpoint endpoint, bool isProtected)
    : m_secrets(std::move(secrets)), m_endpoint(std::move(endpoint)), m_isProtected(isProtected)
{
    for (const Secret &secret : std::as_const(m_secrets)) {
        // A value stored on one port of a host can come back on another.
        if (secret.isDistinctive() && findMatch(secret.hosts, m_endpoint, BarePorts::All))
            keepOutOfReply(secret);
    }
}

void SecretGuard::keepOutOfReply(const Secret &secret)
{
    for (const QByteArray &echo : echoesOf(secret.value))
        m_replyScrubber.add(echo, secret.placeholder);
}

std::optional<Decision> SecretGuard::checkText(const QByteArray &text) const
{
    std::optional<Decision> refusal;
    for (const Secret &secret : m_secrets) {
        if (!text.contains(secret.placeholder))
            continue;
        const QString subject = (secret.hosts.isEmpty() ? "The canary " : "The secret ") + inQuotes(secret.name);
        if (!secret.isFor(m_endpoint))
            return Decision{Verdict::Deny, secretAlarmRule, subject + " was on its way to a host that it is not for."};
        if (!secret.isGiven)
            refusal = {Verdict::Deny, "secret.not_given",
                       formatted("%1 was not given to this sandbox. Its operator can start one that has it, with "
                                 "--secret %2.",
                                 subject, secret.name)};
        else if (secret.hasExpired())
            refusal = {Verdict::Deny, "secret.expired", subject + " has expired."};
        else if (!m_isProtected)
            refusal = {Verdict::Deny, "secret.unencrypted", subject + " is sent only over HTTPS."};
    }
    return refusal;
}

std::optional<Decision> SecretGuard::checkHost() const
{
    return checkText(m_endpoint.host.toLatin1());
}

std::optional<Decision> SecretGuard::check(const GuestRequest &request) const
{
    if (m_secrets.isEmpty())
        return std::nullopt;
    // Also as sent: a "%" in front of a placeholder must not hide it.
    const QByteArray head = request.head.serialised();
    QByteArray text = head + percentDecoded(head) + request.body;
    for (const auto &[name, value] : request.head.headers)
        text += basicCredentials(value).value_or(QByteArray());
    for (const Field &field : request.facts.fields)
        text += field.name.toUtf8() + field.value.toUtf8();
    return checkText(text);
}

Scrubber SecretGuard::foreignPlaceholders() const
{
    Scrubber scrubber;
    for (const Secret &secret : m_secrets) {
        if (!secret.isFor(m_endpoint))
            scrubber.add(secret.placeholder, {});
    }
    return scrubber;
}

QStringList SecretGuard::reveal(GuestRequest &request)
{
    QStringList used;
    for (const Secret &secret : std::as_const(m_secrets)) {
        if (!secret.isGiven || secret.value.isEmpty() || !secret.isFor(m_endpoint) || secret.hasExpired() ||
            !m_isProtected)
            continue;
        const GuestRequest before = request;
        request.head.target.replace(secret.placeholder, secret.value.toPercentEncoding());
        for (auto &[name, value] : request.head.headers) {
            if (auto credentials = basicCredentials(value); credentials && credentials->contains(secret.placeholder)) {
                const QByteArray real = credentials->replace(secret.placeholder, secret.value).toBase64();
                m_replyScrubber.add(real, value.mid(6));
                value = "Basic " + real;
            } else if (name.toLower() == "referer") {
                value.replace(secret.placeholder, secret.value.toPercentEncoding());
            } else {
                value.replace(secret.placeholder, secret.value);
            }
        }
        request.body = bodyWithValue(request, secret);
        if (request.body != before.body || request.head.headers != before.head.headers ||
            request.head.target != before.head.target) {
            used += secret.name;
            keepOutOfReply(secret);
        }
    }
    return used;
}

} // namespace glovebox
