// The moc of Qt 6.4 cannot read <concepts> unless a Qt header comes first.
#include "support/Check.h"

#include "helper/BoundedOutput.h"
#include "helper/ProcessTable.h"
#include "helper/SpareKeys.h"
#include "helper/TextEdit.h"
#include "helper/Utf8.h"
#include "helper/accessibility/DBus.h"
#include "support/Property.h"

namespace helper = glovebox::helper;
using glovebox::test::holds;

namespace {

/// The edited content, or the message that refuses the edit.
template <typename Edit, typename... Arguments>
QByteArray outcomeOfEdit(Edit edit, Arguments... arguments)
{
    try {
        return QByteArray::fromStdString(edit(arguments...).content);
    } catch (const helper::Problem &problem) {
        return problem.what();
    }
}

} // namespace

class HelperPartsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aProcessIsReadWhateverItsName()
    {
        const auto process =
            helper::ProcessState::parse("7 (a) R 9 (b) S 3 7 5 0 -1 4 0 0 0 0 10 20 1 2 20 0 1 0 777 5\n");
        QCOMPARE(process.state, 'S');
        QCOMPARE(process.parent, 3);
        QCOMPARE(process.session, 5);
        QCOMPARE(process.ticks, 33);
        QCOMPARE(process.startedAt, 777);
        QCOMPARE(helper::ProcessState::parse("").state, '\0');
    }

    void workInTheBackgroundIsNotTheInputs()
    {
        enum : pid_t { Init = 1, Server, Browser, Tab, OldJob, NewJob, Launched };
        const helper::ProcessTable table{{Init, {}},
                                         {Server, {.parent = Init}},
                                         {Browser, {.parent = Init}},
                                         {Tab, {.parent = Browser}},
                                         {OldJob, {.parent = Init}},
                                         {NewJob, {.parent = Server, .startedAt = 200}},
                                         {Launched, {.parent = Init, .startedAt = 200}}};
        QList<pid_t> found;
        for (const auto &[pid, process] : table) {
            if (helper::Foreground{Browser, Server, 100}.contains(table, pid))
                found += pid;
        }
        QCOMPARE(found, (QList<pid_t>{Browser, Tab, Launched}));
    }

    void onlyAProgramsTimerCounts()
    {
        const std::string list = "Timer List Version: v0.9\n"
                                 " #0: <01>, tick_sched_timer, S:01\n # expires at 9-9 nsecs [in 5 to 5 nsecs]\n"
                                 " #1: <02>, hrtimer_wakeup, S:01\n # expires at 9-9 nsecs [in 900 to 950 nsecs]\n"
                                 " #0: <03>, hrtimer_wakeup, S:01\n # expires at 9-9 nsecs [in 200 to 250 nsecs]\n";
        QVERIFY(!helper::hasTimerWithin(list, 100));
        QVERIFY(helper::hasTimerWithin(list, 300));
        QVERIFY(helper::hasTimerWithin("", 100));
    }

    void outputKeepsItsHeadAndTail()
    {
        QVERIFY(holds([](const std::vector<std::string> &parts) {
            constexpr size_t limit = 200;
            helper::BoundedOutput output(limit);
            std::string all;
            for (const std::string &part : parts) {
                output.append(part);
                all += part;
            }
            const std::string text = output.text();
            RC_ASSERT(text.size() <= limit);
            RC_ASSERT(output.isTruncated() == (text != all));
            RC_ASSERT(text.starts_with(all.substr(0, 60)));
            RC_ASSERT(text.ends_with(all.substr(all.size() - std::min<size_t>(all.size(), 60))));
        }));
    }

    void outputIsCutBetweenCharacters()
    {
        helper::BoundedOutput output(100);
        output.append(QString("😀").repeated(100).toStdString());
        QCOMPARE(QString::fromStdString(output.text()), "😀😀😀😀\n[... 368 bytes left out ...]\n😀😀😀😀");
    }

    void utf8IsDecodedStrictly()
    {
        QVERIFY(helper::decodeUtf8("aü测😀") == U"aü测😀");
        for (const std::string_view bad : {"\x80", "\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe6\xb5", "\xff"})
            QVERIFY(helper::decodeUtf8(bad) == std::u32string(bad.size(), U'\ufffd'));
        QVERIFY(helper::firstCharacters("测试中文", 2) == "测试");
    }

    void charactersHaveKeysyms()
    {
        QCOMPARE(helper::keysymFor(U'ü'), 0xfcU);
        QCOMPARE(helper::keysymFor(U'😀'), 0x101f600U);
        QCOMPARE(helper::keysymFor('\n'), 0xff0dU);
        QVERIFY(!helper::keysymFor(0x1b));
        QVERIFY(!helper::keysymFor(0x85));
    }

    void aProgramThatReadsLateStillReadsWhatWasTyped()
    {
        QVERIFY(holds([] {
            const auto typed = *rc::gen::container<std::vector<uint32_t>>(rc::gen::inRange(1U, 12U));
            helper::SpareKeys keys({10, 11, 12, 13});
            std::map<uint8_t, uint32_t> keyboard;
            std::vector<uint8_t> unread;
            std::vector<uint32_t> read;
            const auto catchUp = [&] {
                for (const uint8_t keycode : std::exchange(unread, {}))
                    read.push_back(keyboard[keycode]);
                keys.markConsumed();
            };
            for (const uint32_t keysym : typed) {
                auto loan = keys.lend(keysym);
                if (!loan) {
                    catchUp();
                    loan = keys.lend(keysym);
                }
                if (loan.value().isNew)
                    keyboard[loan->keycode] = keysym;
                unread.push_back(loan->keycode);
            }
            catchUp();
            RC_ASSERT(read == typed);
        }));
    }

    void aHeldKeyKeepsItsMeaning()
    {
        helper::SpareKeys keys({10});
        keys.setHeld(keys.lend(1).value().keycode, true);
        keys.markConsumed();
        QVERIFY(!keys.lend(2));
        keys.setHeld(10, false);
        QVERIFY(keys.lend(2));
    }

    void replacingLeavesTheRestAlone()
    {
        const auto replace = [](const char *content, const char *from, const char *to) {
            return outcomeOfEdit(helper::replaceOnce, content, from, to);
        };
        QCOMPARE(replace("\tcaf\xe9\n\told\n", "old", "new"), "\tcaf\xe9\n\tnew\n");
        QCOMPARE(replace("a\r\nb\r\nc", "a\nb", "x\ny\nz"), "x\r\ny\r\nz\r\nc");
        QCOMPARE(replace("a\r\nb\r\n", "\nb", "\nc"), "a\r\nc\r\n");
        QCOMPARE(replace("a\nb\r\nc\r\n", "b\nc", "x\ny"), "a\nx\r\ny\r\n");
        VERIFY_CONTAINS(replace("x\ny\nx\n", "x", ""), "more than once, in lines 1, 3");
        VERIFY_CONTAINS(replace("aaa", "aa", ""), "more than once");
        VERIFY_CONTAINS(replace("\ta", "    a", ""), "does not appear");
        VERIFY_CONTAINS(replace("a", "", "b"), "is empty");
    }

    void insertingAddsWholeLines()
    {
        const auto insert = [](const char *content, int line, const char *text) {
            return outcomeOfEdit(helper::insertLines, content, line, text);
        };
        QCOMPARE(insert("a\nb\n", 1, "x"), "a\nx\nb\n");
        QCOMPARE(insert("a\nb\n", 2, "x\n"), "a\nb\nx\n");
        QCOMPARE(insert("a\r\nb", 2, "x"), "a\r\nb\r\nx");
        QCOMPARE(insert("\ufeffa\r\n", 0, "x"), "\ufeffx\r\na\r\n");
        QCOMPARE(insert("", 0, "x"), "x\n");
        VERIFY_CONTAINS(insert("a\n", 2, "x"), "from 0 to 1");
        VERIFY_CONTAINS(insert("a\n", -1, "x"), "from 0 to 1");
    }

    void linesAreNumbered() { QVERIFY(helper::numberLines("a\r\n\tb\r\nc", 2, 9) == "     2\t\tb\n     3\tc\n"); }

    void aBusMessageSurvivesTheWireAndADamagedOneIsRefused()
    {
        namespace dbus = helper::dbus;
        QVERIFY(holds([](const std::string &member, const std::string &body, uint32_t serial, uint8_t damage) {
            std::string bytes = dbus::encode({.member = member, .signature = "s", .body = body, .replySerial = serial});
            RC_ASSERT(dbus::messageSize(bytes) == bytes.size());
            const dbus::Message read = dbus::decode(bytes);
            RC_ASSERT(read.member == member && read.body == body && read.replySerial == serial);
            bytes[*rc::gen::inRange<size_t>(0, bytes.size())] = static_cast<char>(damage);
            try {
                RC_ASSERT(dbus::decode(bytes).body.size() < bytes.size());
            } catch (const helper::Problem &problem) {
                RC_ASSERT(std::string_view(problem.what()).starts_with("A D-Bus"));
            }
        }));
    }
};

QTEST_APPLESS_MAIN(HelperPartsTest)
#include "HelperPartsTest.moc"
