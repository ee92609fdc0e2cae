#include "screen/Screen.h"
#include "base/Clock.h"
#include "rpc/UnixSocket.h"
#include "screen/Picture.h"
#include "support/Check.h"
#include "support/Property.h"

#include <QDataStream>
#include <QRandomGenerator>
#include <QSignalSpy>
#include <QTimer>

#include <sys/socket.h>

using namespace glovebox;
using namespace glovebox::test;

class ScreenTest : public QObject {
    Q_OBJECT

    template <typename... Values>
    static QByteArray packed(Values... values)
    {
        QByteArray bytes;
        QDataStream stream(&bytes, QIODevice::WriteOnly);
        (stream << ... << values);
        return bytes;
    }

    static QByteArray greeting(quint16 width, quint16 height)
    {
        return "RFB 003.008\n" + packed(quint8(1), quint8(1), quint32(0), width, height) + QByteArray(16, 0) +
               packed(quint32(4)) + "QEMU";
    }

    static QByteArray updateOf(const QRect &area, qint32 encoding)
    {
        return packed(quint16(0), quint16(1), quint16(area.x()), quint16(area.y()), quint16(area.width()),
                      quint16(area.height()), encoding);
    }

    static QByteArray grey(const QRect &area, char level)
    {
        return updateOf(area, 0) + QByteArray(qsizetype(4) * area.width() * area.height(), level);
    }

private Q_SLOTS:
    void init()
    {
        int ends[2] = {};
        QCOMPARE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
        m_server = adoptSocket(ends[0]);
        m_screen = std::make_shared<Screen>(adoptSocket(ends[1]));
        m_server->write(greeting(64, 64) + grey({0, 0, 64, 64}, 1));
        QTRY_VERIFY(!m_screen->frame().isNull());
    }

    void freshFrameHoldsWhatWasDrawnBeforeTheProbeCameBack()
    {
        auto frame = m_screen->freshFrame();
        m_server->write(grey({0, 0, 32, 32}, 2));
        QTest::qWait(30);
        QVERIFY(!frame.await_ready());
        m_server->write(grey({0, 63, 16, 1}, 1));
        QCOMPARE(finish(std::move(frame)).value().pixel(5, 5), qRgb(2, 2, 2));
    }

    void displayThatSendsAndNeverReadsIsClosed()
    {
        const QSignalSpy closed(m_screen.get(), &Screen::closed);
        m_server->setReadBufferSize(1);
        m_server->write(packed(quint16(0), quint16(0)).repeated(600'000));
        QTRY_COMPARE_WITH_TIMEOUT(closed.size(), 1, 60'000);
        VERIFY_CONTAINS(closed[0][0].toString(), "stopped reading");
    }

    void newSizeWaitsForItsPixels()
    {
        auto frame = m_screen->freshFrame();
        m_server->write(updateOf({0, 0, 128, 32}, -223) + grey({0, 0, 128, 16}, 3));
        QTest::qWait(300);
        QVERIFY(!frame.await_ready());
        m_server->write(grey({0, 16, 128, 16}, 3));
        QTimer answers;
        connect(&answers, &QTimer::timeout, this, [this] { m_server->write(grey({0, 31, 16, 1}, 3)); });
        answers.start(10ms);
        const QImage image = finish(std::move(frame)).value();
        QCOMPARE(image.size(), QSize(128, 32));
        QCOMPARE(image.pixel(127, 20), qRgb(3, 3, 3));
    }

    void onlyLargeChangesUnsettleTheScreen_data()
    {
        QTest::addColumn<QRect>("blinking");
        QTest::addColumn<bool>("settled");
        QTest::newRow("caret") << QRect(5, 5, 10, 20) << true;
        QTest::newRow("animation") << QRect(0, 0, 60, 60) << false;
    }

    void onlyLargeChangesUnsettleTheScreen()
    {
        QFETCH(const QRect, blinking);
        char level = 1;
        QTimer refresh;
        connect(&refresh, &QTimer::timeout, this,
                [&] { m_server->write(grey(blinking, ++level) + grey({0, 63, 16, 1}, 1)); });
        refresh.start(10ms);
        QTEST(finish(m_screen->settledFrame(400ms)).value().settled, "settled");
    }

    void hostileDisplayEndsOnlyItself()
    {
        auto frame = m_screen->freshFrame();
        m_server->write(updateOf({60, 60, 10, 10}, 0));
        VERIFY_FAILS(finish(std::move(frame)), "outside the screen");
        VERIFY_FAILS(RfbDecoder().feed(greeting(65535, 65535)), "claims a size");
    }

    void aFewBytesCannotCostManyScreens()
    {
        const QByteArray start = greeting(1024, 1024) + grey({0, 0, 1024, 1024}, 1);
        const QByteArray flicker = grey({0, 0, 1, 1}, 2) + grey({0, 0, 1, 1}, 3);
        QCOMPARE(RfbDecoder().feed(start + flicker.repeated(5)).value().size(), 11U);
        VERIFY_FAILS(RfbDecoder().feed(start + flicker.repeated(40)), "too many screens");
        VERIFY_FAILS(RfbDecoder().feed(start + updateOf({0, 0, 1024, 1024}, -223).repeated(80)), "too many screens");
    }

    void splitOrMangledStreamsNeverBreakTheDecoder()
    {
        QVERIFY(holds([] {
            QByteArray stream = greeting(8, 8) + grey({0, 0, 8, 8}, 1) + updateOf({0, 0, 1, 1}, -239) +
                                QByteArray(5, 0) + grey({1, 1, 2, 2}, 2);
            const bool mangled = *rc::gen::arbitrary<bool>();
            if (mangled)
                stream[*rc::gen::resize(100, rc::gen::inRange<qsizetype>(0, stream.size()))] =
                    *rc::gen::arbitrary<char>();
            RfbDecoder decoder;
            QImage last;
            for (qsizetype at = 0, size = 0; at < stream.size(); at += size) {
                size = *rc::gen::inRange(1, 40);
                const auto updates = decoder.feed(stream.mid(at, size));
                RC_ASSERT(updates.has_value() || mangled);
                if (!updates)
                    return;
                last = updates->empty() ? last : updates->back().frame;
            }
            RC_ASSERT((mangled || last.pixel(2, 2) == qRgb(2, 2, 2)));
        }));
    }

    void picturesDecodeToTheSamePixels()
    {
        QRandomGenerator random(1);
        for (const QSize size : {QSize(1, 1), QSize(33, 65), QSize(640, 480)}) {
            // Plain rows and noisy ones are filtered differently, and noise outgrows the encoder's buffer.
            QImage frame(size, QImage::Format_RGB32);
            for (int y = 0; y < size.height(); ++y) {
                for (int x = 0; x < size.width(); ++x)
                    frame.setPixel(x, y, y % 3 == 0 ? qRgb(y, 200, x / 8) : random.generate() | 0xff000000);
            }
            QCOMPARE(QImage::fromData(encodePng(frame, frame.rect(), size)), frame);
            const QRect corner(QPoint(size.width() / 2, size.height() / 2), frame.rect().bottomRight());
            QCOMPARE(QImage::fromData(encodePng(frame, corner, corner.size())), frame.copy(corner));
        }
    }

    void aPictureForAModelFitsItsBudgetAndKeepsFineLines()
    {
        QRandomGenerator random(1);
        for (const int noisyRows : {400, 780}) {
            // Noise packs worse than any photograph. Below it are strokes as thin as those of small text.
            QImage frame(1280, 800, QImage::Format_RGB32);
            for (int y = 0; y < frame.height(); ++y) {
                for (int x = 0; x < frame.width(); ++x)
                    frame.setPixel(x, y, 0xff000000 | (y < noisyRows ? random.generate() : x % 3 == 0 ? 0 : 0xffffff));
            }
            for (const auto &[format, encode] : {std::pair("jpeg", &encodeJpeg), std::pair("png", &encodeCoarsePng)}) {
                const QByteArray file = encode(frame, frame.rect(), frame.size(), largestPictureForModel);
                QVERIFY(file.size() <= largestPictureForModel);
                const QImage seen = QImage::fromData(file, format);
                QCOMPARE(seen.size(), frame.size());
                for (int x = 0; x < frame.width(); ++x)
                    QVERIFY(std::abs(qGray(seen.pixel(x, 795)) - qGray(frame.pixel(x, 795))) < 48);
            }
        }
    }

private:
    std::unique_ptr<QLocalSocket> m_server;
    std::shared_ptr<Screen> m_screen;
};

QTEST_GUILESS_MAIN(ScreenTest)
#include "ScreenTest.moc"
