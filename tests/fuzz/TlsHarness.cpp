#include "fuzz/Harness.h"
#include "http/TlsStream.h"
#include "support/PieceStream.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

namespace glovebox::fuzz {

namespace {

std::optional<QString> peekedName(const QByteArrayList &pieces)
{
    const auto stream = std::make_shared<test::PieceStream>(pieces);
    const auto name = explained(test::atOnce(peekServerName(stream)));
    REQUIRE(stream->rest() == pieces.join());
    return name ? std::optional(*name) : std::nullopt;
}

int noteChosenName(SSL *session, int *, void *)
{
    *static_cast<std::optional<QString> *>(SSL_get_app_data(session)) =
        QString::fromLatin1(SSL_get_servername(session, TLSEXT_NAMETYPE_host_name));
    return SSL_TLSEXT_ERR_ALERT_FATAL;
}

/// The name by which a real server would choose its site, if it gets that far.
std::optional<QString> nameSeenByServer(const QByteArray &hello)
{
    static const OpenSslPointer<SSL_CTX> context(SSL_CTX_new(TLS_server_method()));
    SSL_CTX_set_tlsext_servername_callback(context.get(), noteChosenName);
    std::optional<QString> name;
    const OpenSslPointer<SSL> session(SSL_new(context.get()));
    SSL_set_app_data(session.get(), &name);
    SSL_set_bio(session.get(), BIO_new_mem_buf(hello.constData(), static_cast<int>(hello.size())),
                BIO_new(BIO_s_mem()));
    SSL_accept(session.get());
    ERR_clear_error();
    return name;
}

void checkHello(const QByteArray &input)
{
    const auto name = peekedName({input});
    REQUIRE(peekedName(inPieces(input)) == name);
    if (const auto seen = nameSeenByServer(input); seen && name)
        REQUIRE(name == seen);
}

/// Behind its length.
QByteArray counted(int lengthBytes, const QByteArray &bytes)
{
    return QByteArray::fromHex(QByteArray::number(bytes.size(), 16).rightJustified(lengthBytes * qsizetype(2), '0')) +
           bytes;
}

QByteArray nameExtension(const QByteArrayList &names)
{
    QByteArray entries;
    for (const QByteArray &name : names)
        entries += '\0' + counted(2, name);
    return QByteArray(2, '\0') + counted(2, counted(2, entries));
}

QByteArray helloWith(const QByteArray &extensions, qsizetype recordSize = 1000)
{
    const QByteArray message =
        '\1' + counted(3, "\3\3" + QByteArray(32, 'r') + QByteArray::fromHex("00 0006 1301 c02f 00ff 0100") +
                              counted(2, extensions));
    QByteArray records;
    for (qsizetype at = 0; at < message.size(); at += recordSize)
        records += "\x16\3\1" + counted(2, message.mid(at, recordSize));
    return records;
}

} // namespace

Harness tlsHarness()
{
    const QByteArray name = nameExtension({"good.test"});
    const QByteArray version13 = QByteArray::fromHex("002b 0003 02 0304 000a 0004 0002 001d 000d 0004 0002 0804"
                                                     "0033 0026 0024 001d 0020") +
                                 QByteArray(32, 'k');
    const QByteArray protocols = QByteArray::fromHex("0010 000b 0009 08") + "http/1.1";
    REQUIRE(nameSeenByServer(helloWith(name)) == "good.test");
    return {"tls",
            checkHello,
            {helloWith(name), helloWith(protocols), helloWith(version13 + name + protocols), helloWith(name, 20),
             helloWith(name + nameExtension({"evil.test"})), helloWith(nameExtension({"good.test", "evil.test"})),
             helloWith(nameExtension({QByteArray("good.test\0.evil", 15)})), helloWith(nameExtension({""})),
             QByteArray::fromHex("801c 01 0303 0003 0000 0010 00c02f") + QByteArray(16, 'c')},
            {name, protocols, QByteArray::fromHex("1603010000"), QByteArray::fromHex("140303000101"),
             QByteArray::fromHex("15030300020100")}};
}

} // namespace glovebox::fuzz
