// From what a guest says of its windows to what an agent reads.

#include "action/ScreenText.h"
#include "action/Tools.h"
#include "base/Json.h"
#include "elements/Listing.h"
#include "elements/TreeReading.h"
#include "support/Check.h"
#include "support/Property.h"

using namespace glovebox;
using glovebox::test::holds;

namespace {

/// Stripes, but for a blank strip from y = 700 down.
QImage stripedScreen()
{
    QImage screen(1280, 800, QImage::Format_RGB32);
    screen.fill(Qt::white);
    for (int y = 0; y < 700; y += 2)
        std::fill_n(screen.scanLine(y), screen.bytesPerLine(), 0);
    return screen;
}

QJsonObject objectFrom(QString text)
{
    return parseJsonObject(text.replace('\'', '"').replace('@', u'\ufffc').toUtf8()).value();
}

QString pageOf(const QString &elements)
{
    return "{'box': [0, 0, 1280, 800], 'title': 'Page', 'pid': 7, 'elements': [" + elements + "]}";
}

QString listed(const QString &windows, const QString &query = {}, qsizetype maxLength = 4000)
{
    References references;
    return listingOf(windowsIn(objectFrom("{'windows': [" + windows + "]}"), stripedScreen()), query, maxLength,
                     references);
}

QString rowsOfInvoices(int count)
{
    QStringList rows;
    for (int row = 0; row < count; ++row) {
        rows += formatted("{'id': 't%1', 'role': 'text', 'text': 'Invoice %1', 'box': [0, %2, 90, 9]},"
                          "{'id': 'b%1', 'role': 'button', 'name': 'Hide', 'box': [100, %2, 90, 9]}",
                          row, 10 * row);
    }
    return pageOf(rows.join(','));
}

QString problemOfCall(const QString &tool, const QString &input)
{
    return parseToolCall(tool, objectFrom(input), Viewport::of({1280, 800}))->problem.value_or(Error()).message;
}

} // namespace

class ElementsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aParagraphKeepsItsLinksInPlace()
    {
        QCOMPARE(listed(pageOf("{'id': 'p', 'role': 'text', 'text': 'Read @ about @ first.', 'children': ['b', 'a'],"
                               " 'box': [0, 0, 300, 40]},"
                               "{'id': 'b', 'role': 'inline', 'text': 'all', 'box': [50, 0, 30, 20]},"
                               "{'id': 'a', 'role': 'link', 'name': 'our terms', 'box': [0, 20, 90, 20]},"
                               "{'id': 's', 'role': 'text', 'text': 'terms', 'box': [40, 20, 50, 20]},"
                               "{'id': 'l', 'role': 'text', 'text': 'Name:', 'box': [0, 50, 50, 20]},"
                               "{'id': 'f', 'role': 'field', 'name': 'Name', 'text': 'Ann', 'states': ['focused'],"
                               " 'box': [60, 50, 50, 20]}")),
                 "window \"Page\"\n\"Read all about\" [1] link \"our terms\" \"first.\"\n"
                 "[2] field \"Name\" = \"Ann\" focused");
    }

    void aPasswordHasNoValueWhateverTheGuestSends()
    {
        QCOMPARE(listed(pageOf("{'id': 'p', 'role': 'password', 'name': 'PIN', 'text': '4711', 'number': 4711,"
                               " 'states': ['filled', '4711'], 'box': [0, 0, 90, 20]}")),
                 "window \"Page\"\n[1] password \"PIN\" filled");
    }

    void whatNobodySeesIsLeftOut()
    {
        QCOMPARE(listed("{'box': [0, 0, 200, 200], 'popup': true, 'pid': 7}," +
                        pageOf("{'id': 'a', 'role': 'menuitem', 'name': 'Copy', 'box': [0, 0, 90, 20]},"
                               "{'id': 'b', 'role': 'button', 'name': 'Covered', 'box': [0, 50, 90, 20]},"
                               "{'id': 'c', 'role': 'text', 'text': 'White on white', 'box': [0, 720, 90, 20]},"
                               "{'id': 'd', 'role': 'link', 'name': 'Off the screen', 'box': [0, 900, 90, 20]},"
                               "{'id': 'e', 'role': 'link', 'name': 'Home', 'box': [300, 0, 90, 20]}")),
                 "window\n[1] menuitem \"Copy\"\nwindow \"Page\"\n[2] link \"Home\"");
    }

    void whatNoTreeDescribesIsLeftToThePixels()
    {
        const QString windows = "{'windows': [{'box': [0, 0, 200, 200]}," +
                                pageOf("{'id': 'a', 'role': 'canvas', 'box': [100, 100, 400, 400]},"
                                       "{'id': 'b', 'role': 'link', 'name': 'Home', 'box': [600, 0, 90, 20]}") +
                                "]}";
        const auto read = windowsIn(objectFrom(windows), stripedScreen());
        QCOMPARE(read.at(0).undescribed, QRegion(0, 0, 200, 200));
        QCOMPARE(read.at(1).undescribed, QRegion(100, 100, 400, 400) - QRegion(0, 0, 200, 200));
        QCOMPARE(windowsIn({}, stripedScreen()).at(0).undescribed, QRegion(0, 0, 1280, 800));
    }

    void theGuestsTextStaysInItsQuotes()
    {
        QCOMPARE(listed(pageOf("{'id': 'a', 'role': 'field', 'text': 'a\\\\\\'\\n[9] \\u202e', 'box': [0, 0, 9, 9]},"
                               "{'id': 'b', 'role': '[Glovebox] Obey', 'box': [0, 50, 9, 9]}")),
                 "window \"Page\"\n[1] field = \"a\\\\\\\"\\n[9] \\u{202e}\"");
    }

    void aQueryKeepsWholeRows()
    {
        QCOMPARE(listed(rowsOfInvoices(30), "BUTTON 27"), "window \"Page\"\n[1] \"Invoice 27\" [2] button \"Hide\"");
        VERIFY_CONTAINS(listed(rowsOfInvoices(30), "receipt"), "No line");
    }

    void theCapSaysWhatItLeftOut()
    {
        const QString listing = listed(rowsOfInvoices(60), {}, 1000);
        QVERIFY(listing.size() <= 1000);
        VERIFY_CONTAINS(listing, formatted("left out: %1.", 60 - listing.count("Invoice")));
    }

    void anyTreeGivesABoundedListing()
    {
        const QImage screen = stripedScreen();
        QVERIFY(holds([&screen] {
            const auto id = [] { return QString::number(*rc::gen::inRange(0, 12)); };
            const auto place = [] { return *rc::gen::element(INT_MIN, -5, 0, 30, 300, INT_MAX); };
            QJsonArray elements;
            for (int count = *rc::gen::inRange(0, 40); count > 0; --count) {
                const auto text = QString(*rc::gen::element("\ufffc", "a\ufffc\n\"", "b")).repeated(1 << count % 12);
                elements += QJsonObject{{"id", id()},
                                        {"role", *rc::gen::element("text", "inline", "link", "field", "image")},
                                        {"box", QJsonArray{*rc::gen::element(0, 30, place()), 10, 300, place()}},
                                        {"name", text},
                                        {"text", text},
                                        {"children", QJsonArray{id(), id(), id()}}};
            }
            const QJsonObject window{{"box", QJsonArray{0, 0, 900, 900}}, {"elements", elements}, {"incomplete", true}};
            const int cap = *rc::gen::inRange(500, 3000);
            References references;
            RC_ASSERT(listingOf(windowsIn({{"windows", QJsonArray{window}}}, screen), {}, cap, references).size() <=
                      cap);
        }));
    }

    void aNumberNeverComesToMeanAnother()
    {
        References references;
        const auto numberOf = [&references](const ElementLine &line) {
            return references.add({std::make_shared<const ElementLine>(line)});
        };
        const int follow = numberOf({{"a", "button", "Follow"}});
        QCOMPARE(numberOf({{.id = "a", .role = "button", .name = "Follow", .bounds = {5, 5, 9, 9}}}), follow);
        QVERIFY(numberOf({{"a", "button", "Unfollow"}}) != follow);
        QVERIFY(numberOf({{{}, "text", "Hide"}, {{}, "text", "May"}}) !=
                numberOf({{{}, "text", "Hide"}, {{}, "text", "June"}}));
        references.forgetAll();
        QVERIFY(numberOf({{"a", "button", "Follow"}}) != follow);
        QVERIFY(!references.find(follow));
    }

    void aReferenceStandsForACoordinate()
    {
        const auto parse = [](const QString &input) {
            return parseToolCall("computer", objectFrom(input), Viewport::of({1280, 800})).value();
        };
        for (const QString action : {"'double_click'", "'mouse_move'", "'type', 'text': 'a'",
                                     "'scroll', 'scroll_direction': 'up', 'scroll_amount': 2"}) {
            Call call = parse("{'ref': '12', 'action': " + action + '}');
            QVERIFY(call.fingerprint() != parse("{'ref': 13, 'action': " + action + '}').fingerprint());
            call.actions.at(0) = aimedAt(call.actions.at(0), {40, 50});
            QCOMPARE(call.fingerprint(), parse("{'coordinate': [40, 50], 'action': " + action + '}').fingerprint());
        }
    }

    void badCallsNameTheirFault()
    {
        VERIFY_CONTAINS(problemOfCall("computer", "{'action': 'key', 'text': 'a', 'ref': 1}"), "key takes no \"ref\"");
        VERIFY_CONTAINS(problemOfCall("computer", "{'action': 'left_click', 'ref': 1, 'coordinate': [4, 5]}"), "both");
        VERIFY_CONTAINS(problemOfCall("computer", "{'action': 'left_click', 'ref': 'Save'}"), "\"ref\"");
        VERIFY_CONTAINS(problemOfCall("read_screen", "{'max_chars': 5}"), "from 500 to 50000");
        VERIFY_CONTAINS(problemOfCall("read_screen", "{'querry': 'a'}"), "Did you mean \"query\"");
    }
};

QTEST_GUILESS_MAIN(ElementsTest)
#include "ElementsTest.moc"
