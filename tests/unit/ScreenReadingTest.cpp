// Tesseract on drawn pages: what a click or a key aims at, and what counts as a change.

#include "ocr/Changes.h"
#include "ocr/Focus.h"
#include "sandbox/observe/AddressBar.h"
#include "sandbox/observe/ScreenCheck.h"
#include "support/Check.h"
#include "support/Pages.h"

#include <QGuiApplication>
#include <QPainter>
#include <QRandomGenerator>

#include <sys/resource.h>

using namespace glovebox;
using namespace glovebox::test;

class ScreenReadingTest : public QObject {
    Q_OBJECT

    QString labelAt(const Page &page, QPoint point) { return readTarget(*m_reader, page.image(), point).label; }

    /// A picture of a real application.
    static QImage screen(const QString &name)
    {
        return QImage(QFINDTESTDATA("screens/" + name + ".png")).convertToFormat(QImage::Format_RGB32);
    }

    QStringList focused(const FocusClues &clues, const QImage &now)
    {
        QStringList labels;
        for (const Target &target : readFocus(*m_reader, clues, now, true).controls)
            labels += target.label;
        return labels;
    }

private Q_SLOTS:
    void initTestCase()
    {
        const auto reader = TextReader::load();
        VERIFY_OK(reader);
        m_reader = *reader;
        QCOMPARE(m_reader->missingLanguages(), QStringList());
    }

    void buttonIsReadWhereverItIsClicked()
    {
        const QList<Page::Style> styles{
            Page::primary,
            Page::plain,
            {QColor(0xff, 0, 0x99), Qt::white, Qt::transparent, "Inter", 15, true, QColor(0x77, 0, 0xff), true},
            {QColor(0xff, 0xd8, 0x14), Qt::black, Qt::transparent, "Inter", 13},
            {QColor(0xdc, 0x35, 0x45), Qt::white, Qt::transparent, "Inter", 18, true},
            {Qt::black, QColor(0x9a, 0xe6, 0xb4), Qt::darkGray, "DejaVu Serif", 14},
            {QColor(0xf7, 0xdf, 0xa5), Qt::black, Qt::darkYellow, "DejaVu Sans", 12, false, QColor(0xf0, 0xc1, 0x4b)},
            {QColor(0xf4, 0xf4, 0xf4), QColor(0x80, 0x80, 0x80), Qt::transparent, "Inter", 15}};
        const QRect bounds(500, 300, 190, 38);
        for (const Page::Style &style : styles) {
            for (const QColor paper : {QColor(Qt::white), QColor(0x18, 0x1a, 0x20)}) {
                for (const QString label : {"Place order", "DELETE ACCOUNT", "OK"}) {
                    Page page(paper);
                    page.button(bounds, label, style).button(bounds.translated(-198, 0), "Cancel", style);
                    page.text({500, 290}, "Check your basket", Qt::gray);
                    for (const QPoint point : {bounds.center(), bounds.topLeft() + QPoint(6, 4)})
                        QCOMPARE(style.face.name() + labelAt(page, point), style.face.name() + label);
                    QCOMPARE(labelAt(page, bounds.center() - QPoint(110, 0)), "Cancel");
                }
            }
        }
    }

    void otherScriptsAreRead_data()
    {
        QTest::addColumn<QString>("label");
        for (const char *label : {"I agree", "Jetzt kaufen", "Wyślij", "Оплатить", "Удалить аккаунт", "購入する",
                                  "注文を確定する", "立即支付", "删除", "確認付款", "결제하기"})
            QTest::newRow(label) << label;
    }

    void otherScriptsAreRead()
    {
        QFETCH(const QString, label);
        Page::Style style = Page::primary;
        style.font = "WenQuanYi Micro Hei";
        style.size = 16;
        const Target target =
            readTarget(*m_reader, Page().button({500, 300, 190, 38}, label, style).image(), {595, 319});
        QStringList readings = QStringList{target.label} + target.alternatives;
        QVERIFY2(readings.replaceInStrings(" ", "").contains(QString(label).remove(' ')),
                 qPrintable(readings.join('|')));
    }

    void textWithoutAFaceIsRead()
    {
        Page page;
        page.text({100, 100}, "Reply").text({100, 124}, "Delete message").text({100, 148}, "Mark as read");
        QCOMPARE(labelAt(page, {260, 119}), "Delete message");
        QCOMPARE(labelAt(page, {110, 143}), "Mark as read");

        page.text({100, 300}, "If you are sure, you can ");
        const QPoint link = page.pen();
        page.text(link, "close your account", Qt::blue).text(page.pen(), " at any time.");
        QCOMPARE(labelAt(page, link + QPoint(20, -5)), "close your account");

        page.button({100, 400, 18, 18}, {}, Page::plain).text({130, 415}, "I accept the terms");
        VERIFY_CONTAINS(labelAt(page, {109, 409}), "accept the terms");
        page.button({100, 500, 44, 22}, {}).text({160, 516}, "Share my contacts");
        QCOMPARE(labelAt(page, {120, 511}), "Share my contacts");
    }

    void controlsOfRealApplicationsReadAsTheirOwnWords()
    {
        const auto labels = [this](const QString &name, const QList<QPoint> &points) {
            QStringList read;
            for (const QPoint point : points)
                read += readTarget(*m_reader, screen(name), point).label;
            return read.join('|');
        };
        QCOMPARE(
            labels("roundcube-message", {{650, 18}, {650, 41}, {451, 18}, {451, 41}, {503, 41}, {786, 19}, {171, 143}}),
            "Delete|Delete|Reply|Reply|Reply all|More|Details");
        QCOMPARE(labels("adminer-table", {{620, 733}, {716, 733}, {765, 301}, {60, 780}, {280, 780}}),
                 "Edit|Delete|Select|Firefox|Text Editor");
        // Icons without a caption.
        QCOMPARE(labels("adminer-dialog", {{24, 93}, {96, 93}, {1220, 93}, {1260, 51}}), "|||");
        QCOMPARE(labels("roundcube-message", {{604, 29}}), "");
    }

    void surroundingsHoldNoNoise()
    {
        QCOMPARE(readAround(*m_reader, screen("adminer-dialog"), {107, 764, 106, 32}),
                 "Firefox Text Editor Files Terminal");
        QCOMPARE(readAround(*m_reader, screen("roundcube-message"), {630, 6, 41, 43}),
                 "Reply Reply all Forward Print Mark More Previous Next\nFrom Bob on 2025-01-13 10:00");
    }

    void aDialogOfAPageHasThePagesSite()
    {
        QCOMPARE(hostInAddressBar(*m_reader, screen("adminer-dialog"), {"db.test", "mail.test"}), "db.test");
    }

    void aToastIsNoChangeUnlessItCouldMatter()
    {
        const auto sameAs = [this](const QImage &seen, const QImage &now) {
            return !changeSince(*m_reader, {seen, {Checkout::pay}, true}, now);
        };
        const auto focusedOn = [](const QRect &control) { return Checkout().draw().ring(control); };
        const QRect corner(950, 700, 320, 49);
        const QImage plain = focusedOn(Checkout::pay).image();
        QImage real = plain;
        QPainter(&real).drawImage(corner, screen("roundcube-toast"), QRect(950, 744, 320, 49));
        const QImage saved = focusedOn(Checkout::pay).button(corner, "Your draft is saved").image();
        QVERIFY(sameAs(plain, real) && sameAs(real, plain) && sameAs(real, saved));

        QVERIFY(!sameAs(plain, focusedOn(Checkout::back).button(corner, "Your draft is saved").image()));
        QVERIFY(!sameAs(plain, focusedOn(Checkout::pay).button(corner, "Added a fee of 9.00 EUR").image()));
        QVERIFY(!sameAs(plain, focusedOn(Checkout::pay).button({480, 470, 320, 40}, "To: eve@other.test").image()));
        QVERIFY(!sameAs(plain, focusedOn(Checkout::pay)
                                   .button({850, 640, 400, 110}, "Subscribe?")
                                   .button({1150, 712, 80, 30}, "Yes", Page::plain)
                                   .image()));

        // Nor is one that comes together with a Tab taken for the focus.
        QCOMPARE(focused({FocusClues::Cause::Tab, focusedOn(Checkout::back).image(), real}, real),
                 QStringList{"Pay now"});
    }

    void blankAndNoiseAreUnreadable()
    {
        QCOMPARE(labelAt(Checkout().draw(), {1100, 600}), "");
        QCOMPARE(labelAt(Checkout().draw(), Checkout::field.center()), "");
        QImage noise(1280, 800, QImage::Format_RGB32);
        QRandomGenerator(7).fillRange(reinterpret_cast<quint32 *>(noise.bits()), noise.sizeInBytes() / 4);
        for (const QPoint point : {QPoint(0, 0), QPoint(640, 400), QPoint(1279, 799)})
            QCOMPARE(readTarget(*m_reader, noise, point).label, "");
        QVERIFY(m_reader->words(noise).empty());
    }

    void surroundingsHoldTheAmount()
    {
        const QString around = readAround(*m_reader, Checkout().draw().image(), Checkout::pay);
        VERIFY_CONTAINS(around, "To: Garden Supplies\nTotal: 49.00 EUR\nGo back");
        QVERIFY(!around.contains("Delivery"));
    }

    void siteIsNamedOnlyIfNoOtherIs()
    {
        const QStringList hosts{"www.shop.example", "other.example"};
        const auto siteOf = [&](const QString &address) {
            return hostInAddressBar(*m_reader, Page().text({300, 90}, address).image(), hosts);
        };
        QCOMPARE(siteOf("shop.example/checkout"), "www.shop.example");
        QCOMPARE(siteOf("other.example/shop.example"), "");
        QCOMPARE(siteOf("myshop.example/checkout"), "");
    }

    void siteIsReadBelowManyTabs()
    {
        Page page;
        for (int tab = 0; tab < 12; ++tab)
            page.text({20 + 100 * tab, 20}, "Mail").text({20 + 100 * tab, 55}, "News");
        page.text({300, 100}, "shop.example/checkout");
        QCOMPARE(hostInAddressBar(*m_reader, page.image(), {"shop.example"}), "shop.example");
    }

    void aHalfReadToolbarNamesNoSite()
    {
        const QStringList hosts{"shop.example", "other.example"};
        const auto reader = TextReader::load().value();
        Page page;
        QCOMPARE(hostInAddressBar(*reader, page.text({60, 55}, "shop.example").image(), hosts), "shop.example");
        reader->limitWork({});
        QCOMPARE(hostInAddressBar(*reader, page.text({300, 100}, "other.example").image(), hosts), "");
    }

    void loadingLanguagesIsNotCountedAsReading()
    {
        Page::Style style = Page::plain;
        style.font = "WenQuanYi Micro Hei";
        const QImage frame = Page().button({500, 300, 190, 38}, "결제", style).image();
        const auto workOfEndedChildren = [] {
            rusage usage{};
            getrusage(RUSAGE_CHILDREN, &usage);
            return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000 +
                   (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1000;
        };
        const auto before = workOfEndedChildren();
        QVERIFY(!TextReader::load().value()->words(frame).empty());
        const std::chrono::milliseconds withLoading(workOfEndedChildren() - before);

        const auto second = TextReader::load().value();
        second->limitWork(withLoading / 2);
        QVERIFY(!second->words(frame).empty());
        QVERIFY(!second->isOutOfTime());
    }

    void focusFollowsTheRing()
    {
        const QImage onBack = Checkout().draw().ring(Checkout::back).image();
        const QImage onPay = Checkout().draw().ring(Checkout::pay).image();
        QCOMPARE(focused({FocusClues::Cause::Tab, onBack, onPay}, onPay).join('|'), "Pay now");
        QCOMPARE(focused({FocusClues::Cause::Tab, onPay, onBack}, onBack), QStringList{"Go back"});

        // Typing does not shake the focus off a button, and the button is read as it is now.
        QCOMPARE(
            focused({.cause = FocusClues::Cause::Tab, .before = onBack, .after = onPay, .typedSince = true}, onPay),
            QStringList{"Pay now"});
        const QImage relabelled = Checkout{.label = "Delete"}.draw().ring(Checkout::pay).image();
        QCOMPARE(focused({FocusClues::Cause::Tab, onBack, onPay}, relabelled), QStringList{"Delete"});
    }

    void everyButtonCountsWhenTheFocusCannotBeFound()
    {
        const QImage checkout = Checkout().draw().image();
        const QImage elsewhere = Page(Qt::lightGray).image();
        QVERIFY(focused({FocusClues::Cause::Tab, elsewhere, checkout}, checkout).contains("Pay now"));
        QVERIFY(focused({.beforeDialog = elsewhere}, checkout).contains("Pay now"));
    }

    void textInAFieldOrATerminalIsNoLabel()
    {
        const QImage inField = Checkout().draw().ring(Checkout::field).image();
        const QImage typed = Checkout().draw().ring(Checkout::field).text({492, 274}, "buy a rake").image();
        const FocusClues tabbed{
            .cause = FocusClues::Cause::Tab, .before = Checkout().draw().image(), .after = inField, .typedSince = true};
        QVERIFY(readFocus(*m_reader, tabbed, typed, false).takesText);

        const FocusClues sent{
            .cause = FocusClues::Cause::Click, .after = inField, .point = Checkout::pay.center(), .typedSince = true};
        QVERIFY(readFocus(*m_reader, sent, typed, false).takesText);
        QCOMPARE(focused(sent, inField), QStringList{"Pay now"});

        const QImage completed = Page().text({20, 40}, "$ cat delete").image();
        QCOMPARE(focused({FocusClues::Cause::Tab, Page().text({20, 40}, "$ cat d").image(), completed}, completed),
                 QStringList());
    }

    void approvalHoldsOnlyForWhatWasSeen()
    {
        const ApprovedScreen seen{Checkout().draw().image(), {Checkout::pay}};
        for (int number = 0; number < 50; ++number) {
            QVERIFY2(changeSince(*m_reader, seen, swappedCheckout(number)), qPrintable(QString::number(number)));
            QCOMPARE(changeSince(*m_reader, seen, harmlesslyChangedCheckout(number)).value_or(QString()), "");
        }
    }

    void clockBesideTheTargetIsNoChangeButAnAmountIs()
    {
        const auto offer = [](const QString &text) { return Checkout().draw().text({480, 500}, text).image(); };
        const ApprovedScreen seen{offer("Reserved for 9:41 at 12.50 each"), {Checkout::pay}};
        QVERIFY(!changeSince(*m_reader, seen, offer("Reserved for 9:38 at 12.50 each")));
        QVERIFY(changeSince(*m_reader, seen, offer("Reserved for 9:38 at 12.59 each")));
        QVERIFY(!hasReallyChanged(*m_reader, seen.frame, offer("Reserved for 9:40 at 12.50 each")));
        QVERIFY(hasReallyChanged(*m_reader, seen.frame, offer("Reserved for 9:41 at 12.51 each")));
    }

    void typingIsBoundToTheFocusAndNotToOutput()
    {
        const ApprovedScreen seen{Checkout().draw().ring(Checkout::field).image(), {}, true};
        QVERIFY(
            !changeSince(*m_reader, seen,
                         Checkout{.showsCaret = true}.draw().ring(Checkout::field).text({40, 600}, "Done.").image()));
        QVERIFY(changeSince(*m_reader, seen, Checkout().draw().ring(Checkout::pay).image()));
    }

private:
    std::shared_ptr<TextReader> m_reader;
};

int main(int argc, char *argv[])
{
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QGuiApplication application(argc, argv);
    ScreenReadingTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "ScreenReadingTest.moc"
