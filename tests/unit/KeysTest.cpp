#include "action/Keys.h"
#include "action/UsKeyboard.h"
#include "support/Check.h"
#include "support/Property.h"

using namespace glovebox;
using namespace glovebox::test;

class KeysTest : public QObject {
    Q_OBJECT

    /// The names in the vendors' documentation and sample code.
    static QStringList vendorNames()
    {
        return QString(
                   "Return Tab Escape Up Down Left Right Home End Page_Up Page_Down Delete BackSpace KP_0 KP_9 plus "
                   "ENTER ESC SPACE DEL PAGEUP PAGEDOWN ARROWUP ARROWDOWN ARROWLEFT ARROWRIGHT CTRL CONTROL SHIFT ALT "
                   "OPTION META CMD COMMAND SUPER WIN INSERT CAPSLOCK f1 f12 semicolon equals add subtract multiply "
                   "divide decimal separator")
            .split(' ');
    }

private Q_SLOTS:
    void chordHasOneName_data()
    {
        QTest::addColumn<QString>("name");
        for (const auto &[given, name] :
             std::initializer_list<std::pair<const char *, const char *>>{{"ENTER", "Return"},
                                                                          {"return", "Return"},
                                                                          {"Control+S", "ctrl+s"},
                                                                          {"s+ctrl", "ctrl+s"},
                                                                          {"shift + Control_R + t", "ctrl+shift+t"},
                                                                          {"ctrl++", "ctrl++"},
                                                                          {"ctrl+plus", "ctrl++"},
                                                                          {"+", "+"},
                                                                          {"cmd+Page Down", "super+Page_Down"},
                                                                          {"ctrl-alt-Del", "ctrl+alt+Delete"},
                                                                          {"ctrl -", "ctrl+-"},
                                                                          {"Shift Left", "shift+Left"},
                                                                          {"Left Shift", "shift"},
                                                                          {"Alt Gr", "alt"},
                                                                          {"A", "A"},
                                                                          {" ", "space"},
                                                                          {"é", "eacute"},
                                                                          {"alt", "alt"}})
            QTest::newRow(given) << name;
    }

    void chordHasOneName() { QTEST(chordName(parseChord(QString(QTest::currentDataTag())).value()), "name"); }

    void theNameOfAnyCharacterReadsBack()
    {
        for (char16_t code = u' '; code < 0x5000; ++code) {
            if (const auto chord = parseChord(QString(QChar(code))))
                QCOMPARE(parseChord(chordName(*chord)).value_or(Chord()), *chord);
        }
        VERIFY_FAILS(parseChord(QString("U000D")), "Unknown key");
    }

    void badNamesAreErrors()
    {
        VERIFY_FAILS(parseChord(QString("Retrun")), "Did you mean \"Return\"?");
        VERIFY_FAILS(parseChord(QString("ctrl+")), "lacks a key");
        VERIFY_FAILS(parseChord(QString("0xff0d")), "Unknown key");
        VERIFY_FAILS(parseChord(QString("a+b+c+d+e+f+g+h+i")), "at most 8");
        VERIFY_FAILS(parseChordSequence(""), "lacks a key");
    }

    void spacesSeparateChords() { QCOMPARE(parseChordSequence("ctrl+a Delete").value().size(), 2); }

    void rulesAboutReturnSeeTheKeypadToo()
    {
        QVERIFY(chordSpellings(parseChord(QString("KP_Enter")).value()).contains("Enter"));
    }

    void everyPrintableCharacterIsOnTheKeyboard()
    {
        QSet<std::pair<int, bool>> keys;
        for (char32_t c = U' '; c <= U'~'; ++c) {
            const PhysicalKey key = physicalKeyFor(keysymOf(c)).value();
            keys.insert({key.code, key.needsShift});
        }
        QCOMPARE(keys.size(), 95);
    }

    void namesIgnoreCaseAndSurviveARoundTrip()
    {
        QVERIFY(holds([] {
            QStringList names;
            for (int i = *rc::gen::inRange(1, 4); i > 0; --i)
                names += vendorNames().at(*rc::gen::inRange<qsizetype>(0, vendorNames().size()));
            QString mixed = names.join('+');
            for (QChar &c : mixed)
                c = *rc::gen::arbitrary<bool>() ? c.toUpper() : c.toLower();
            const auto chord = parseChord(names);
            RC_ASSERT(chord.has_value());
            RC_ASSERT(parseChord(mixed).value_or(Chord()) == *chord);
            RC_ASSERT(chordName(parseChord(chordName(*chord)).value()) == chordName(*chord));
        }));
    }

    void anyTextIsAChordOrAnError()
    {
        QVERIFY(holds([](const std::string &text) {
            const auto chords = parseChordSequence(QString::fromLatin1(text.data(), qsizetype(text.size())));
            RC_ASSERT((chords ? !chordName(chords->first()).isEmpty() : chords.error().kind == ErrorKind::BadInput));
        }));
    }
};

QTEST_GUILESS_MAIN(KeysTest)
#include "KeysTest.moc"
