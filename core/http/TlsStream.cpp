#include "http/TlsStream.h"

#include "base/Units.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <array>

namespace glovebox {

namespace {

constexpr Milliseconds handshakeTimeout = 60s;

void useMemoryBuffers(SSL *session)
{
    SSL_set_bio(session, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
}

void feedRecords(SSL *session, const QByteArray &bytes)
{
    BIO_write(SSL_get_rbio(session), bytes.constData(), static_cast<int>(bytes.size()));
}

int noteServerName(SSL *session, int *, void *)
{
    // The extension is a list's length, one entry's type and length, and the name.
    constexpr size_t nameOffset = 5;
    auto &name = *static_cast<std::optional<QString> *>(SSL_get_app_data(session));
    const unsigned char *extension = nullptr;
    size_t size = 0;
    if (SSL_client_hello_get0_ext(session, TLSEXT_TYPE_server_name, &extension, &size) != 1)
        name = QString();
    else if (size > nameOffset && extension[2] == 0 && (extension[3] * 256U + extension[4]) == size - nameOffset)
        name = QString::fromLatin1(QByteArrayView(extension + nameOffset, static_cast<qsizetype>(size - nameOffset)));
    return SSL_CLIENT_HELLO_ERROR;
}

OpenSslPointer<SSL_CTX> helloReadingContext()
{
    OpenSslPointer<SSL_CTX> context(SSL_CTX_new(TLS_server_method()));
    SSL_CTX_set_client_hello_cb(context.get(), noteServerName, nullptr);
    return context;
}

} // namespace

TlsStream::TlsStream(std::shared_ptr<Stream> transport, OpenSslPointer<SSL> session)
    : m_transport(std::move(transport)), m_session(std::move(session))
{
    useMemoryBuffers(m_session.get());
    SSL_set_options(m_session.get(), SSL_OP_NO_RENEGOTIATION);
}

Task<Result<std::shared_ptr<TlsStream>>> TlsStream::handshake(std::shared_ptr<Stream> transport,
                                                              OpenSslPointer<SSL> session)
{
    SSL *const ssl = session.get();
    const auto stream = std::make_shared<TlsStream>(std::move(transport), std::move(session));
    while (true) {
        ERR_clear_error();
        const int state = SSL_get_error(ssl, SSL_do_handshake(ssl));
        const long verified = SSL_get_verify_result(ssl);
        const QString problem = verified == X509_V_OK ? takeOpenSslError() : X509_verify_cert_error_string(verified);
        const auto sent = co_await stream->sendRecords();
        if (state != SSL_ERROR_NONE && state != SSL_ERROR_WANT_READ)
            co_return failure(ErrorKind::Refused, "%1.", problem);
        GB_CO_TRY(sent);
        if (state == SSL_ERROR_NONE)
            co_return stream;
        GB_CO_LET(const bool more, co_await stream->receiveRecords(handshakeTimeout));
        if (!more)
            co_return failure("the peer hung up.");
    }
}

bool TlsStream::carriesHttp2() const
{
    const unsigned char *name = nullptr;
    unsigned size = 0;
    SSL_get0_alpn_selected(m_session.get(), &name, &size);
    return QByteArrayView(name, size) == "h2";
}

Task<Result<>> TlsStream::sendRecords()
{
    BIO *const output = SSL_get_wbio(m_session.get());
    QByteArray records(static_cast<qsizetype>(BIO_ctrl_pending(output)), Qt::Uninitialized);
    if (records.isEmpty())
        co_return {};
    BIO_read(output, records.data(), static_cast<int>(records.size()));
    co_return co_await m_transport->write(std::move(records));
}

Task<Result<bool>> TlsStream::receiveRecords(Milliseconds timeout)
{
    GB_CO_LET(const QByteArray records, co_await m_transport->read(timeout));
    feedRecords(m_session.get(), records);
    co_return !records.isEmpty();
}

Task<Result<QByteArray>> TlsStream::receive(Milliseconds timeout)
{
    constexpr int maxRecordLength = 16 * KiB;
    while (true) {
        QByteArray plain;
        int count = 0;
        do {
            plain.resize(plain.size() + maxRecordLength);
            ERR_clear_error();
            count = SSL_read(m_session.get(), plain.end() - maxRecordLength, maxRecordLength);
            plain.chop(maxRecordLength - std::max(count, 0));
        } while (count > 0);
        const int state = SSL_get_error(m_session.get(), count);
        if (!plain.isEmpty() || state == SSL_ERROR_ZERO_RETURN)
            co_return plain;
        if (state != SSL_ERROR_WANT_READ)
            co_return failure("TLS failed: %1.", takeOpenSslError());
        plain.clear();
        GB_CO_TRY(co_await sendRecords());
        GB_CO_LET(const bool more, co_await receiveRecords(timeout));
        if (!more)
            co_return QByteArray();
    }
}

Task<Result<>> TlsStream::write(QByteArray bytes)
{
    ERR_clear_error();
    if (!bytes.isEmpty() && SSL_write(m_session.get(), bytes.constData(), static_cast<int>(bytes.size())) <= 0)
        co_return failure("TLS failed: %1.", takeOpenSslError());
    co_return co_await sendRecords();
}

Task<> TlsStream::finishWriting()
{
    SSL_shutdown(m_session.get());
    if (co_await sendRecords())
        co_await m_transport->finishWriting();
}

Task<Result<QString>> peekServerName(std::shared_ptr<Stream> stream)
{
    constexpr qsizetype maxHelloLength = 64 * KiB;
    static const OpenSslPointer<SSL_CTX> context = helloReadingContext();
    std::optional<QString> name;
    const OpenSslPointer<SSL> session(SSL_new(context.get()));
    SSL_set_app_data(session.get(), &name);
    useMemoryBuffers(session.get());

    QByteArray seen;
    for (bool wantsMore = true; wantsMore && seen.size() < maxHelloLength;) {
        GB_CO_LET(const QByteArray records, co_await stream->read(handshakeTimeout));
        seen += records;
        feedRecords(session.get(), records);
        ERR_clear_error();
        wantsMore =
            !records.isEmpty() && SSL_get_error(session.get(), SSL_accept(session.get())) == SSL_ERROR_WANT_READ;
        ERR_clear_error();
    }
    stream->unread(seen);
    if (!name)
        co_return failure("The TLS greeting is malformed.");
    co_return *name;
}

} // namespace glovebox
