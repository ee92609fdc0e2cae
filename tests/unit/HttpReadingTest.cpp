#include "http/HttpReader.h"
#include "support/Check.h"
#include "support/PieceStream.h"

using namespace glovebox;
using namespace glovebox::test;

namespace {

/// Each piece ends just where Beast has taken all before it.
QByteArrayList headLineByLine(qsizetype lines)
{
    return QByteArrayList{"GET / HTTP/1.1\r\nX"} + QByteArrayList(lines, ": " + QByteArray(95, 'a') + "\r\nX") +
           QByteArrayList{": a\r\n\r\n"};
}

Result<HttpHead> headForGateway(const QByteArrayList &pieces)
{
    HttpReader reader(std::make_shared<PieceStream>(pieces), HttpReader::Kind::Request);
    return atOnce(reader.readHead());
}

} // namespace

class HttpReadingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aHeadThatComesLineByLineIsBounded()
    {
        QCOMPARE(headForGateway(headLineByLine(1000)).value().headers.size(), 1001);
        VERIFY_FAILS(headForGateway(headLineByLine(2000)), "header limit");
        HttpReader strict(std::make_shared<PieceStream>(headLineByLine(200)), HttpReader::Kind::Request, 16 * KiB);
        QVERIFY(!atOnce(strict.readHead()) && strict.wasOverlong());
    }

    void aStatusBelow100IsRefused()
    {
        for (const char *reply : {"HTTP/1.1 000 OK\r\n\r\n", "HTTP/1.1 099 OK\r\n\r\n"}) {
            HttpReader reader(std::make_shared<PieceStream>(QByteArrayList{reply}), HttpReader::Kind::Reply);
            VERIFY_FAILS(atOnce(reader.readHead()), "bad status");
        }
    }

    void theLastChunkMayComeByteByByte()
    {
        const QByteArrayList pieces{
            "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n", "0", "\r", "\n", "\r", "\n"};
        HttpReader reader(std::make_shared<PieceStream>(pieces), HttpReader::Kind::Request);
        VERIFY_OK(atOnce(reader.readHead()));
        QCOMPARE(atOnce(reader.readBody()).value(), "");
        QVERIFY(reader.isDone());
    }
};

QTEST_GUILESS_MAIN(HttpReadingTest)
#include "HttpReadingTest.moc"
