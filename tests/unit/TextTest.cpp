#include "base/Files.h"
#include "base/Json.h"
#include "base/Units.h"
#include "support/Check.h"

using namespace glovebox;

class TextTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void argumentsStayText() { QCOMPARE(formatted("%1 and %2", "%2", 7), "%2 and 7"); }

    void invisibleCharactersAreSpelledOut()
    {
        QCOMPARE(visibleText("a\x1b[2J\n\u200b\u00a0b"), "a\\u{1b}[2J\\n\\u{200b}\\u{a0}b");
        QCOMPARE(visibleText(QString(QChar(0x202e))), "\\u{202e}");
        QCOMPARE(visibleText("Grüße\n测试 😀", LineBreaks::Keep), "Grüße\n测试 😀");
    }

    void elidingKeepsCharactersWhole() { QCOMPARE(elided("a😀😀", 3), "a…"); }

    void suggestsOnlyWhatIsNear()
    {
        QCOMPARE(didYouMean("Retrun", {"Tab", "Return"}), " Did you mean \"Return\"?");
        QCOMPARE(didYouMean("banana", {"Tab", "Return"}), "");
    }

    void sizesAndDurations()
    {
        QCOMPARE(parseSize("64KiB").value(), 65536);
        QCOMPARE(parseSize(" 1.5 gib ").value(), 1536 * MiB);
        QCOMPARE(parseSize("2 MB").value(), 2'000'000);
        QVERIFY(parseDuration("1h30m").value() == 90min);
        for (const char *bad : {"", "10", "-1s", "1,5h", "1h and more", "999999999999999d"})
            VERIFY_FAILS(parseDuration(bad), "is not a length of time");
        QCOMPARE(describeSize(1536 * MiB), "1.5 GiB");
        QCOMPARE(describeDuration(90s), "1 min 30 s");
    }

    void textIsReadAsEditorsSaveIt()
    {
        QCOMPARE(decodeText("\xef\xbb\xbfx\r\ny\rz").value(), "x\ny\nz");
        QCOMPARE(decodeText(QByteArray("\xff\xfex\0\r\0\n\0", 8)).value(), "x\n");
        VERIFY_FAILS(decodeText("ok\ncaf\xe9 noir"), "Line 2 is not UTF-8");
    }

    void jsonIsBounded()
    {
        VERIFY_OK(parseJson(QByteArray(64, '[') + QByteArray(64, ']')));
        VERIFY_FAILS(parseJson(QByteArray(65, '[') + QByteArray(65, ']')), "nested more than 64");
        VERIFY_OK(parseJson("[\"\\\"" + QByteArray(100, '[') + "\"]"));
        VERIFY_FAILS(parseJson("{\"a\":"), "Malformed JSON");
    }
};

QTEST_GUILESS_MAIN(TextTest)
#include "TextTest.moc"
