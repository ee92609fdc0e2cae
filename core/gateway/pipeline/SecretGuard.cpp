#include "gateway/pipeline/SecretGuard.h"

#include "base/Decoding.h"

#include <algorithm>

namespace glovebox {

namespace {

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
                                            : start == "{" || start == "[" ? secret.valueInJson()
                                                                           : secret.value.toPercentEncoding());
}

} // namespace

std::optional<QByteArray> basicCredentials(const QByteArray &header)
{
    return header.left(6).toLower() == "basic " ? std::optional(QByteArray::fromBase64(header.mid(6))) : std::nullopt;
}

SecretGuard::SecretGuard(QList<Secret> secrets, Endpoint endpoint, bool isProtected)
    : m_secrets(std::move(secrets)), m_endpoint(std::move(endpoint)), m_isProtected(isProtected)
{
    for (const Secret &secret : std::as_const(m_secrets)) {
        // A value stored on one port of a host can come back on another.
        if ((secret.isDistinctive() || !secret.digests.isEmpty()) &&
            findMatch(secret.hosts, m_endpoint, BarePorts::All))
            keepOutOfReply(secret);
    }
}

void SecretGuard::keepOutOfReply(const Secret &secret)
{
    for (const QByteArray &spelling : secret.value.isEmpty() ? QByteArrayList() : secret.spellings())
        m_replyScrubber.add(spelling, secret.placeholder);
    for (const TextDigest &digest : secret.digests)
        m_replyScrubber.add(digest, secret.placeholder);
}

std::optional<Decision> SecretGuard::checkText(const QByteArray &text) const
{
    std::optional<Decision> refusal;
    for (const Secret &secret : m_secrets) {
        if (!text.contains(secret.placeholder))
            continue;
        const QString subject = (secret.hosts.isEmpty() ? "The canary " : "The secret ") + inQuotes(secret.name);
        if (!secret.isFor(m_endpoint))
            return Decision{Verdict::Deny, DecidedBy::SecretMisdirected,
                            subject + " was on its way to a host that it is not for."};
        if (!secret.isGiven)
            refusal = {Verdict::Deny, DecidedBy::SecretNotGiven,
                       formatted("%1 was not given to this sandbox. Its operator can start one that has it, with "
                                 "--secret %2.",
                                 subject, secret.name)};
        else if (secret.hasExpired())
            refusal = {Verdict::Deny, DecidedBy::SecretExpired, subject + " has expired."};
        else if (!m_isProtected)
            refusal = {Verdict::Deny, DecidedBy::SecretUnencrypted, subject + " is sent only over HTTPS."};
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
